#include "api/translation.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "api/core.hpp"
#include "runtime/calls/failure.hpp"

namespace topocoll::detail {
namespace {

constexpr Collective collective_of(Kind kind) {
  using enum Collective;
  constexpr std::array collectives{barrier,        bcast,     reduce,     allreduce, reduce_scatter_block,
                                   reduce_scatter, allgather, allgatherv, alltoall,  alltoallv,
                                   gather,         gatherv,   scatter,    scatterv,  scan,
                                   exscan,         multicast};
  return collectives[static_cast<std::size_t>(kind)];
}

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(Kind kind, fmt::format_string<Values...> format, Values... values) {
  throw std::invalid_argument(
      fmt::format("{}: {}", name_of(kind), fmt::vformat(format, fmt::make_format_args(values...))));
}

const std::byte* start_of(const Side& side) { return static_cast<const std::byte*>(side.data); }
std::size_t bytes_of(const Side& side) { return side.count * side.element_bytes; }

bool overlap(const Side& one, const Side& other) {
  return one.count > 0 && other.count > 0 && start_of(one) < start_of(other) + bytes_of(other) &&
         start_of(other) < start_of(one) + bytes_of(one);
}

}  // namespace

std::string_view name_of(Kind kind) {
  if (is_transfer(kind)) return kind == Kind::send ? "send" : "receive";
  return topocoll::name_of(collective_of(kind));
}

void require_rank(Kind kind, int rank, const Core& core) {
  if (rank < 0 || rank >= core.size()) refuse(kind, "there is no rank {} among {}", rank, core.size());
}

void require_success(std::string_view call, int code) {
  if (code != MPI_SUCCESS) [[unlikely]]
    throw std::runtime_error(fmt::format("{}: {}", call, describe_error(code)));
}

class Translator {
 public:
  Translator(const Description& call, const Core& core, Translation& result)
      : call_(call),
        core_(core),
        result_(result),
        arguments_(result.arguments_),
        is_tagged_(call.in.element_bytes == 0),
        unit_(call.reduction.combiner ? 1 : call.out.element_bytes),
        type_(call.reduction.combiner ? result.handles_.type() : MPI_BYTE) {}

  void translate() {
    if (call_.kind == Kind::multicast)
      arguments_.root = member_at(call_.rank);
    else
      require_rank(call_.kind, arguments_.root = call_.rank, core_);

    const bool is_root = core_.rank() == arguments_.root;
    using enum Kind;
    switch (call_.kind) {
      case bcast:
      case multicast: arguments_.receive = buffer(call_.out.data, call_.out.count); break;
      case reduce: return elementwise(is_root);
      case allreduce:
      case scan:
      case exscan: return elementwise(true);
      case gather:
      case gatherv: return gathering(is_root);
      case allgather:
      case allgatherv: return gathering(true);
      case scatter:
      case scatterv: return scattering(is_root);
      case reduce_scatter_block:
      case reduce_scatter: return scattering(true);
      case alltoall:
      case alltoallv: return exchange();
      default: break;
    }
  }

 private:
  int member_at(int rank) const {
    const std::span<const int> members = core_.members();
    const auto found = std::ranges::lower_bound(members, rank);
    if (found == members.end() || *found != rank) refuse(call_.kind, "the root, rank {}, is no member", rank);
    return static_cast<int>(found - members.begin());
  }

  BufferArgument buffer(const void* data, std::size_t count, const Varying* varying = nullptr) const {
    return {data, static_cast<MPI_Count>(count * unit_), type_, varying};
  }

  void require_count(const char* name, std::size_t count, std::size_t needed) const {
    if (count != needed) refuse(call_.kind, "'{}' has {} elements, but needs {}", name, count, needed);
  }

  /// Whether `part` starts at `place`, where a call in place has it. Any other overlap is a mistake.
  bool is_in_place(const Side& part, const void* place, const Side& whole) const {
    if (part.data == place) return true;
    if (overlap(part, whole)) refuse(call_.kind, "'in' and 'out' overlap, but not as in a call in place");
    return false;
  }

  void elementwise(bool has_result) {
    const Side& out = call_.out;
    const Side& in = result_.in_ = is_tagged_ ? out : call_.in;
    if (has_result) require_count("out", out.count, in.count);
    arguments_.send = buffer(has_result && is_in_place(in, out.data, out) ? MPI_IN_PLACE : in.data, in.count);
    arguments_.receive = buffer(has_result ? out.data : nullptr, in.count);
  }

  void gathering(bool has_result) {
    const Side& whole = call_.out;
    const Varying* const varying = whole.blocks ? &result_.varying_[1] : nullptr;
    Side& part = result_.in_ = call_.in;
    const Side own = has_result || is_tagged_ ? own_block("out", whole, whole.blocks, part.count, 1) : part;
    if (is_tagged_) part = own;
    require_count("in", part.count, own.count);
    arguments_.send = buffer(has_result && is_in_place(part, own.data, whole) ? MPI_IN_PLACE : part.data, part.count);
    arguments_.receive = buffer(has_result ? whole.data : nullptr, part.count, varying);
  }

  void scattering(bool has_input) {
    const bool reduces = call_.reduction.combiner != nullptr;
    const Side& whole = result_.in_ = is_tagged_ ? call_.out : call_.in;
    const Partition* const blocks = call_.in.blocks;
    const Varying* const varying = blocks ? result_.varying_.data() : nullptr;
    Side own = has_input || is_tagged_ ? own_block("in", whole, blocks, call_.out.count, 0) : call_.out;
    if (reduces) own.data = whole.data;
    const Side& part = is_tagged_ ? own : call_.out;
    require_count("out", part.count, own.count);
    // An empty range may start where the other does without meaning that. In place, the host MPI may overwrite `in`.
    const bool gets_nothing = part.count == 0 && whole.count > 0;
    const bool shared = has_input && !gets_nothing && is_in_place(part, own.data, whole);
    if (reduces) {
      arguments_.send = buffer(shared ? MPI_IN_PLACE : whole.data, part.count);
      arguments_.receive = buffer(gets_nothing ? nullptr : part.data, part.count, varying);
    } else {
      arguments_.send = buffer(has_input ? whole.data : nullptr, part.count, varying);
      arguments_.receive = buffer(shared ? MPI_IN_PLACE : part.data, part.count);
    }
  }

  void exchange() {
    const Side& out = call_.out;
    const Side& in = result_.in_ = is_tagged_ ? out : call_.in;
    const bool shared = in.count > 0 && out.count > 0 && is_in_place(in, out.data, out);
    const std::size_t block = equal_block("in", in);
    const Side sent = own_block("in", in, in.blocks, block, 0);
    const Side received = own_block("out", out, out.blocks, block, 1);
    if (sent.count != received.count)
      refuse(call_.kind, "this rank sends itself {} elements, but receives {}", sent.count, received.count);
    if (shared && out.blocks && !std::ranges::equal(numbers_of(0), numbers_of(1)))
      refuse(call_.kind, "in place, the blocks of 'in' must be those of 'out'");
    arguments_.send = buffer(shared ? MPI_IN_PLACE : in.data, block, in.blocks ? result_.varying_.data() : nullptr);
    arguments_.receive = buffer(out.data, block, out.blocks ? &result_.varying_[1] : nullptr);
  }

  std::size_t equal_block(const char* name, const Side& whole) const {
    if (whole.blocks) return 0;
    if (whole.count % core_.size() != 0)
      refuse(call_.kind, "the {} elements of '{}' do not divide among {} ranks", whole.count, name, core_.size());
    return whole.count / core_.size();
  }

  /// Checks a range with a block for each rank, and gives this rank's. Without `blocks`, each has `count` elements.
  Side own_block(const char* name, const Side& whole, const Partition* blocks, std::size_t count, int side) {
    std::size_t start = 0;
    if (blocks) {
      list_blocks(is_tagged_ ? "out" : name, whole, *blocks, side);
      count = numbers_of(side)[core_.rank()] / unit_;
      start = numbers_of(side)[core_.size() + core_.rank()] / unit_;
    } else {
      if (is_tagged_) count = equal_block("out", whole);
      require_count(name, whole.count, count * core_.size());
      start = count * core_.rank();
    }
    return {start_of(whole) + start * whole.element_bytes, count, whole.element_bytes};
  }

  /// The counts, and then the displacements.
  std::span<MPI_Count> numbers_of(int side) {
    const std::size_t length = 2 * static_cast<std::size_t>(core_.size());
    result_.numbers_.resize(2 * length);
    return std::span(result_.numbers_).subspan(side * length, length);
  }

  void list_blocks(const char* name, const Side& whole, const Partition& blocks, int side) {
    const auto ranks = static_cast<std::size_t>(core_.size());
    const bool is_packed = blocks.displacements.size() == 0;
    if (blocks.counts.size() != ranks || (!is_packed && blocks.displacements.size() != ranks))
      refuse(call_.kind, "'{}' has {} counts and {} displacements for {} ranks", name, blocks.counts.size(),
             blocks.displacements.size(), ranks);
    const std::span<MPI_Count> numbers = numbers_of(side);
    const auto room = static_cast<std::int64_t>(whole.count);
    std::int64_t end = 0;
    bool ascends = true;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const std::int64_t count = blocks.counts[rank];
      const std::int64_t start = is_packed || count == 0 ? end : blocks.displacements[rank];
      if (count < 0 || start < 0 || count > room - start)
        refuse(call_.kind, "rank {}'s block of {} elements at {} is not within the {} of '{}'", rank, count, start,
               room, name);
      ascends &= start >= end;
      end = start + count;
      numbers[rank] = count * static_cast<MPI_Count>(unit_);
      numbers[ranks + rank] = start * static_cast<MPI_Count>(unit_);
    }
    if (!ascends && (side == 1 || is_tagged_)) require_apart(numbers.first(ranks), numbers.last(ranks));
    result_.varying_[side] = {numbers.data(), numbers.data() + ranks};
  }

  void require_apart(std::span<const MPI_Count> counts, std::span<const MPI_Count> starts) const {
    std::vector<std::pair<MPI_Count, std::size_t>> by_start;
    for (std::size_t rank = 0; rank < counts.size(); ++rank)
      if (counts[rank] > 0) by_start.emplace_back(starts[rank], rank);
    std::ranges::sort(by_start);
    const auto clash = std::ranges::adjacent_find(
        by_start, [&](const auto& one, const auto& next) { return one.first + counts[one.second] > next.first; });
    if (clash != by_start.end())
      refuse(call_.kind, "the blocks of ranks {} and {} overlap in 'out'", clash[0].second, clash[1].second);
  }

  const Description& call_;
  const Core& core_;
  Translation& result_;
  Arguments& arguments_;
  bool is_tagged_;    // `in` is `in_place`
  std::size_t unit_;  // reductions count elements, and the others bytes
  MPI_Datatype type_;
};

Translation::Translation(const Description& call, const Core& core, bool outlives_description)
    : arguments_{collective_of(call.kind)} {
  if (call.reduction.combiner) handles_.assign(call.reduction, call.out.element_bytes, outlives_description);
  arguments_.op = handles_.op();
  Translator(call, core, *this).translate();
}

int HostFallback::call(const Translation& translation, MPI_Comm comm, MPI_Request* request) {
  Arguments arguments = translation.arguments_;
  if (reduces(arguments.collective)) {
    std::tie(arguments.send.type, arguments.op) = translation.handles_.for_host();
    arguments.receive.type = arguments.send.type;
  }
  // MPICH 4.0 gets some non-blocking calls in place wrong, and an exchange in place matches only another.
  const bool exchanges = is_one_of(arguments.collective, {Collective::alltoall, Collective::alltoallv});
  if (arguments.send.address == MPI_IN_PLACE && (request || exchanges)) {
    const Side& in = translation.in_;
    input_.reserve(1);  // so that even an empty input has an address of its own
    input_.assign(start_of(in), start_of(in) + bytes_of(in));
    arguments.send.address = input_.data();
  }
  return form_.call(arguments, comm, request);
}

}  // namespace topocoll::detail
