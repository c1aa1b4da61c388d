#include <array>
#include <limits>
#include <stdexcept>

#include <fmt/core.h>

#include "runtime/process.hpp"
#include "topocoll/topocoll.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

void require_size(Collective collective, std::string_view range, std::size_t bytes, std::size_t needed) {
  if (bytes != needed)
    throw std::invalid_argument(
        fmt::format("{}: '{}' has {} bytes, but needs {}", name_of(collective), range, bytes, needed));
}

/// Only the host MPI has this limit.
int host_count(MPI_Count count) {
  if (count > std::numeric_limits<int>::max())
    throw std::length_error("the call is left to the host MPI, and is too long for it");
  return static_cast<int>(count);
}

template <class OnHost>
void call(MPI_Comm comm, const Arguments& arguments, OnHost on_host) {
  const int result = intercept(arguments, comm, on_host);
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(result, text.data(), &length);
  throw std::runtime_error(fmt::format("{}: {}", name_of(arguments.collective), text.data()));
}

/// The MPI handles of a reduction, made for the call where MPI has none of its own.
struct ReductionHandles {
  explicit ReductionHandles(const detail::Reduction& reduction)
      : type(reduction.type), op(reduction.op), made(type == MPI_DATATYPE_NULL || op == MPI_OP_NULL) {
    if (!made) return;
    PMPI_Type_contiguous(static_cast<int>(reduction.element_bytes), MPI_BYTE, &type);
    PMPI_Type_commit(&type);
    PMPI_Op_create(reduction.function, 0, &op);
  }
  ReductionHandles(const ReductionHandles&) = delete;
  ReductionHandles& operator=(const ReductionHandles&) = delete;
  ~ReductionHandles() {
    if (!made) return;
    host().Type_free(&type);
    host().Op_free(&op);
  }

  MPI_Datatype type;
  MPI_Op op;
  bool made;
};

}  // namespace

Communicator::Communicator(MPI_Comm comm) : comm_(comm) {
  int initialized = 0;
  int is_inter = 0;
  PMPI_Initialized(&initialized);
  if (!initialized) throw std::logic_error("a Communicator needs MPI_Init first");
  if (comm != MPI_COMM_NULL) PMPI_Comm_test_inter(comm, &is_inter);
  if (comm == MPI_COMM_NULL || is_inter) throw std::invalid_argument("a Communicator needs an intracommunicator");
  if (comm == MPI_COMM_WORLD) start_process();
  if (!has_started_process()) throw std::logic_error("the first Communicator must be that of MPI_COMM_WORLD");
  rank_ = rank_in(comm);
  size_ = size_of(comm);
}

void Communicator::barrier() const {
  call(comm_, {Collective::barrier}, [&] { return host().Barrier(comm_); });
}

void Communicator::require_blocks(std::size_t elements) const {
  if (elements % size_ != 0)
    throw std::invalid_argument(fmt::format("alltoall: {} elements do not divide among {} ranks", elements, size_));
}

void Communicator::bcast_bytes(Output data, int root) const {
  const auto count = static_cast<MPI_Count>(data.size());
  call(comm_, {.collective = Collective::bcast, .receive = {data.data(), count, MPI_BYTE}, .root = root},
       [&] { return host().Bcast(data.data(), host_count(count), MPI_BYTE, root, comm_); });
}

void Communicator::reduce_bytes(Combine kind, Input in, Output out, const detail::Reduction& reduction,
                                int root) const {
  const Collective collective = std::array{Collective::reduce, Collective::allreduce, Collective::reduce_scatter_block,
                                           Collective::scan, Collective::exscan}[static_cast<int>(kind)];
  const bool has_result = collective != Collective::reduce || rank_ == root;
  const std::size_t blocks = collective == Collective::reduce_scatter_block ? size_ : 1;
  if (has_result) require_size(collective, "in", in.size(), out.size() * blocks);

  const ReductionHandles handles(reduction);
  const auto count = static_cast<MPI_Count>(in.size() / blocks / reduction.element_bytes);
  const void* const from = has_result && in.data() == out.data() ? MPI_IN_PLACE : in.data();
  void* const to = has_result ? out.data() : nullptr;
  call(comm_, {collective, {from, count, handles.type}, {to, count, handles.type}, handles.op, root}, [&] {
    const HostMpi& mpi = host();
    if (collective == Collective::reduce)
      return mpi.Reduce(from, to, host_count(count), handles.type, handles.op, root, comm_);
    const std::array unrooted{mpi.Allreduce, mpi.Reduce_scatter_block, mpi.Scan, mpi.Exscan};
    return unrooted[static_cast<int>(kind) - 1](from, to, host_count(count), handles.type, handles.op, comm_);
  });
}

void Communicator::move_bytes(Move kind, Input in, Output out, int root) const {
  const Collective collective = std::array{Collective::gather, Collective::allgather, Collective::scatter,
                                           Collective::alltoall}[static_cast<int>(kind)];
  const std::size_t block =
      collective == Collective::scatter ? out.size() : in.size() / (collective == Collective::alltoall ? size_ : 1);
  if (!has_root(collective) || rank_ == root) {
    const bool scatters = collective == Collective::scatter;
    require_size(collective, scatters ? "in" : "out", scatters ? in.size() : out.size(), block * size_);
  }

  const auto count = static_cast<MPI_Count>(block);
  const void* const from = collective == Collective::alltoall && in.data() == out.data() ? MPI_IN_PLACE : in.data();
  call(comm_, {collective, {from, count, MPI_BYTE}, {out.data(), count, MPI_BYTE}, {}, root}, [&] {
    const HostMpi& mpi = host();
    const int bytes = host_count(count);
    if (has_root(collective))
      return (collective == Collective::gather ? mpi.Gather : mpi.Scatter)(from, bytes, MPI_BYTE, out.data(), bytes,
                                                                           MPI_BYTE, root, comm_);
    return (collective == Collective::allgather ? mpi.Allgather : mpi.Alltoall)(from, bytes, MPI_BYTE, out.data(),
                                                                                bytes, MPI_BYTE, comm_);
  });
}

}  // namespace topocoll
