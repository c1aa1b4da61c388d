#include "runtime/calls/binding.hpp"

#include <algorithm>

#include "runtime/calls/host_tolerance.hpp"

namespace topocoll {
namespace {

struct InvalidArgument {};

void require(bool valid) {
  if (!valid) [[unlikely]]
    throw InvalidArgument{};
}

/// Some programs' operators take a short vector for one record, and get away with it as the host MPIs do not cut those.
constexpr std::size_t longest_uncut_vector = std::size_t{16} << 10;

bool is_users(MPI_Op op) {
  return op != MPI_Op{} && op != MPI_OP_NULL && op != MPI_REPLACE && op != MPI_NO_OP && !predefined_operator(op);
}

class Binder {
 public:
  Binder(const Arguments& arguments, const Caller& caller, Binding& binding)
      : arguments_(arguments), send_(arguments.send), receive_(arguments.receive), caller_(caller), bound_(binding) {}

  void bind() {
    require(arguments_.root >= 0 && arguments_.root < caller_.ranks);
    bound_.call = {.collective = arguments_.collective, .root = arguments_.root};
    bound_.input.clear();
    bound_.output.clear();
    bound_.reducer.assign(MPI_OP_NULL, nullptr, nullptr);
    bound_.output_is_given = bound_.truncates = bound_.reads_send_arrays = bound_.reads_receive_arrays = false;
    bound_.is_predefined = true;

    using enum Collective;
    switch (arguments_.collective) {
      case barrier: return;
      case bcast:
      case multicast: broadcast(); break;
      case reduce: elementwise_reduction(is_root()); break;
      case allreduce:
      case scan: elementwise_reduction(true); break;
      case exscan: elementwise_reduction(caller_.rank > 0); break;
      case reduce_scatter_block: scattered_reduction(); break;
      case reduce_scatter: varying_scattered_reduction(); break;
      case gather: gathering(is_root()); break;
      case allgather: gathering(true); break;
      case scatter: scattering(); break;
      case alltoall: exchange(); break;
      case gatherv: varying_gathering(is_root()); break;
      case allgatherv: varying_gathering(true); break;
      case scatterv: varying_scattering(); break;
      case alltoallv:
      case alltoallw: varying_exchange(); break;
    }
    const bool aliased = send_.address == receive_.address && bound_.input.size() > 0 && bound_.output.size() > 0;
    if (doubtful_ || aliased) [[unlikely]]
      require(host_tolerates(arguments_, caller_, aliased));
  }

 private:
  bool is_root() const { return caller_.rank == arguments_.root; }
  static bool is_in_place(const BufferArgument& buffer) { return buffer.address == MPI_IN_PLACE; }
  const BufferArgument& source() const { return is_in_place(send_) ? receive_ : send_; }

  const Varying& arrays_of(const BufferArgument& buffer) {
    (&buffer == &send_ ? bound_.reads_send_arrays : bound_.reads_receive_arrays) = true;
    return *buffer.varying;
  }

  Elements elements(const void* address, MPI_Count count, MPI_Datatype handle) {
    const Datatype* const type = caller_.datatypes.find(handle);
    require(type && count >= 0 && address != MPI_IN_PLACE);
    require(address || count == 0 || type->size == 0 || type->data_start != 0);
    bound_.is_predefined &= type->is_predefined;
    doubtful_ |= !type->is_committed();
    return {displaced(address, 0), static_cast<std::size_t>(count), type};
  }
  Elements elements(const BufferArgument& buffer) { return elements(buffer.address, buffer.count, buffer.type); }

  /// The block for one rank, in a buffer that starts with `first`.
  static Elements block(Elements first, int rank) {
    first.address = displaced(first.address, rank * static_cast<MPI_Aint>(first.count) * first.type->extent);
    return first;
  }

  /// A buffer with a block like `first` for every rank.
  void assign_blocks(CallBuffer& buffer, const Elements& first) const {
    if (first.room == first.bytes()) return buffer.assign({first.address, first.count * caller_.ranks, first.type});
    for (int rank = 0; rank < caller_.ranks; ++rank) buffer.blocks().push_back(block(first, rank));
    buffer.stage();
  }

  /// MPI demands equal sizes, but the hosts let a receiver have more room, and the other ranks go by what is sent.
  Elements fitted(Elements received, const Elements& sent) {
    bound_.truncates = sent.bytes() > received.bytes();
    received.room = sent.bytes();
    return received;
  }

  void broadcast() {
    bound_.output.assign(elements(receive_));
    bound_.output_is_given = is_root();
    bound_.call.bytes = bound_.output.size();
  }

  void bind_operator(const Elements& input) {
    const Datatype& type = *input.type;
    bound_.call.element = std::max<std::size_t>(type.size, 1);
    bound_.call.bytes = bound_.input.size();
    if (type.compiled) {
      bound_.call.commutative = type.compiled->commutes;
      return bound_.reducer.assign(arguments_.op, &type, type.compiled->kernel);
    }
    const std::optional<Operator> op = predefined_operator(arguments_.op);
    Kernel kernel = op ? type.kernels[static_cast<std::size_t>(*op)].load(std::memory_order_relaxed) : nullptr;
    if (!kernel && !is_users(arguments_.op)) {
      require(host_allows_operator(arguments_.op, type.handle, caller_.private_self));
      if (op) type.kernels[static_cast<std::size_t>(*op)] = kernel = find_kernel(*op, type.kind, type.size);
    }
    bound_.reducer.assign(arguments_.op, &type, kernel);
    if (!op) bind_users_operator();
  }

  void bind_users_operator() {
    int commutes = 0;
    PMPI_Op_commutative(arguments_.op, &commutes);
    Call& call = bound_.call;
    call.commutative = commutes != 0;
    if (runs_in_slabs(call.collective) && call.bytes <= longest_uncut_vector)
      call.element = std::max(call.element, call.bytes);
    bound_.is_predefined = false;
  }

  void elementwise_reduction(bool has_result) {
    require(has_result || !is_in_place(send_) || arguments_.collective == Collective::exscan);
    const Elements input = elements(source());
    bound_.input.assign(input);
    if (has_result) bound_.output.assign(elements(receive_));
    bind_operator(input);
  }

  void scattered_reduction() {
    const Elements first = elements(source());
    assign_blocks(bound_.input, first);
    bound_.output.assign(elements(receive_));
    bind_operator(first);
  }

  void note_largest_block(CallBuffer& buffer) {
    bound_.call.largest_block = std::ranges::max_element(buffer.blocks(), {}, &Elements::room)->room;
  }

  void varying_scattered_reduction() {
    const Numbers& counts = arrays_of(receive_).counts;
    require(static_cast<bool>(counts));
    std::vector<Elements>& blocks = bound_.input.blocks();
    for (int rank = 0; rank < caller_.ranks; ++rank)
      blocks.push_back(
          elements(rank == 0 ? source().address : block(blocks.back(), 1).address, counts[rank], send_.type));
    bound_.input.lay_out();
    assign_own_block(bound_.output, elements(receive_.address, counts[caller_.rank], receive_.type));
    bind_operator(blocks.front());
    note_largest_block(bound_.input);
  }

  void gathering(bool has_result) {
    require(has_result || !is_in_place(send_));
    const Elements own = is_in_place(send_) ? block(elements(receive_), caller_.rank) : elements(send_);
    bound_.input.assign(own);
    if (has_result) assign_blocks(bound_.output, fitted(elements(receive_), own));
    bound_.call.bytes = own.bytes() * caller_.ranks;
  }

  /// The root's block of a scatter in place. The schedule's copy to it vanishes only if it lies in the input.
  Elements left_in_input(Elements own) const {
    own.read_only = bound_.input.is_staged();
    return own;
  }

  void scattering() {
    if (is_root()) {
      const Elements first = elements(send_);
      assign_blocks(bound_.input, first);
      bound_.output_is_given = is_in_place(receive_);
      bound_.output.assign(bound_.output_is_given ? left_in_input(block(first, caller_.rank))
                                                  : fitted(elements(receive_), first));
    } else {
      bound_.output.assign(elements(receive_));
    }
    bound_.call.bytes = bound_.output.size() * caller_.ranks;
  }

  void exchange() {
    const Elements first = elements(source());
    assign_blocks(bound_.input, first);
    assign_blocks(bound_.output, fitted(elements(receive_), first));
    bound_.call.bytes = bound_.input.size();
  }

  /// Lists a block for every rank, and gives this rank's.
  Elements& list_blocks(CallBuffer& buffer, const BufferArgument& argument) {
    const Varying& varying = arrays_of(argument);
    const bool typed_by_rank = arguments_.collective == Collective::alltoallw;
    require(varying.counts && varying.displacements && (varying.types || !typed_by_rank) && !is_in_place(argument));
    const Datatype* const common = caller_.datatypes.find(typed_by_rank ? MPI_BYTE : argument.type);
    require(common != nullptr);
    for (int rank = 0; rank < caller_.ranks; ++rank) {
      const MPI_Count count = varying.counts[rank];
      buffer.blocks().push_back(elements(displaced(argument.address, varying.displacements[rank] * common->extent),
                                         count, typed_by_rank && count != 0 ? varying.types[rank] : common->handle));
    }
    return buffer.blocks()[caller_.rank];
  }

  static void assign_own_block(CallBuffer& buffer, const Elements& own) {
    buffer.blocks().push_back(own);
    buffer.lay_out();
  }

  /// What a rank sends to itself is no other rank's concern, so it shrinks to what both ends have.
  void match_own_blocks(Elements& sent, Elements& received) {
    bound_.truncates = sent.room > received.room;
    sent.room = received.room = std::min(sent.room, received.room);
  }

  void varying_gathering(bool has_result) {
    if (!has_result) return assign_own_block(bound_.input, elements(send_));
    Elements& received = list_blocks(bound_.output, receive_);
    Elements own = is_in_place(send_) ? received : elements(send_);
    match_own_blocks(own, received);
    if (arguments_.collective == Collective::allgatherv) {
      own.room = received.room = received.bytes();
      for (const Elements& block : bound_.output.blocks()) bound_.call.bytes += block.room;
      note_largest_block(bound_.output);
    }
    assign_own_block(bound_.input, own);
    bound_.output.lay_out();
  }

  void varying_scattering() {
    if (!is_root()) return assign_own_block(bound_.output, elements(receive_));
    Elements& sent = list_blocks(bound_.input, send_);
    bound_.output_is_given = is_in_place(receive_);
    Elements own = bound_.output_is_given ? sent : elements(receive_);
    match_own_blocks(sent, own);
    bound_.input.lay_out();
    assign_own_block(bound_.output, bound_.output_is_given ? left_in_input(own) : own);
  }

  void varying_exchange() {
    match_own_blocks(list_blocks(bound_.input, source()), list_blocks(bound_.output, receive_));
    bound_.input.lay_out();
    bound_.output.lay_out();
  }

  const Arguments& arguments_;
  const BufferArgument& send_;
  const BufferArgument& receive_;
  const Caller& caller_;
  Binding& bound_;
  bool doubtful_ = false;
};

}  // namespace

bool bind_call(const Arguments& arguments, const Caller& caller, Binding& binding) {
  try {
    Binder(arguments, caller, binding).bind();
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

}  // namespace topocoll
