#include "runtime/calls/host_form.hpp"

#include <utility>

#include "runtime/diagnostics.hpp"
#include "transport/host_mpi.hpp"

#if MPI_VERSION >= 4
#define TOPOCOLL_BOTH_FORMS(blocking, non_blocking) host().blocking##_c, host().non_blocking##_c
#else
#define TOPOCOLL_BOTH_FORMS(blocking, non_blocking) host().blocking, host().non_blocking
#endif

namespace topocoll {
namespace {

template <class Narrow>
bool copy_numbers(const Numbers& numbers, int ranks, std::vector<Narrow>& copy) {
  copy.resize(numbers ? ranks : 0);
  for (int rank = 0; rank < std::ssize(copy); ++rank) {
    if (!std::in_range<Narrow>(numbers[rank])) return false;
    copy[rank] = static_cast<Narrow>(numbers[rank]);
  }
  return true;
}

}  // namespace

bool HostForm::Side::assign(const BufferArgument& buffer, int ranks) {
  const Varying varying = buffer.varying ? *buffer.varying : Varying{};
  count = static_cast<Count>(buffer.count);
  return std::in_range<Count>(buffer.count) && copy_numbers(varying.counts, ranks, counts) &&
         copy_numbers(varying.displacements, ranks, displacements);
}

int HostForm::call(const Arguments& arguments, MPI_Comm comm, MPI_Request* request) {
  const BufferArgument& send = arguments.send;
  const BufferArgument& receive = arguments.receive;
  MPI_Op op = arguments.op;
  const int root = arguments.root;
  if (!in_.assign(send, size_of(comm)) || !out_.assign(receive, size_of(comm))) {
    print_diagnostic("a call is left to the host MPI, and is too long for it");
    PMPI_Comm_call_errhandler(comm, MPI_ERR_COUNT);
    return MPI_ERR_COUNT;
  }
  const auto make = [&](auto blocking, auto non_blocking, auto... parameters) {
    return request ? non_blocking(parameters..., comm, request) : blocking(parameters..., comm);
  };
  const void* const in = send.address;
  void* const out = const_cast<void*>(receive.address);
  const Count* const in_counts = in_.counts.data();
  const Count* const out_counts = out_.counts.data();
  const Displacement* const in_places = in_.displacements.data();
  const Displacement* const out_places = out_.displacements.data();

  using enum Collective;
  switch (arguments.collective) {
    case barrier: return make(host().Barrier, host().Ibarrier);
    case bcast: return make(TOPOCOLL_BOTH_FORMS(Bcast, Ibcast), out, out_.count, receive.type, root);
    case reduce: return make(TOPOCOLL_BOTH_FORMS(Reduce, Ireduce), in, out, in_.count, send.type, op, root);
    case allreduce: return make(TOPOCOLL_BOTH_FORMS(Allreduce, Iallreduce), in, out, in_.count, send.type, op);
    case scan: return make(TOPOCOLL_BOTH_FORMS(Scan, Iscan), in, out, in_.count, send.type, op);
    case exscan: return make(TOPOCOLL_BOTH_FORMS(Exscan, Iexscan), in, out, in_.count, send.type, op);
    case reduce_scatter_block:
      return make(TOPOCOLL_BOTH_FORMS(Reduce_scatter_block, Ireduce_scatter_block), in, out, in_.count, send.type, op);
    case reduce_scatter:
      return make(TOPOCOLL_BOTH_FORMS(Reduce_scatter, Ireduce_scatter), in, out, out_counts, send.type, op);
    case gather:
      return make(TOPOCOLL_BOTH_FORMS(Gather, Igather), in, in_.count, send.type, out, out_.count, receive.type, root);
    case scatter:
      return make(TOPOCOLL_BOTH_FORMS(Scatter, Iscatter), in, in_.count, send.type, out, out_.count, receive.type,
                  root);
    case allgather:
      return make(TOPOCOLL_BOTH_FORMS(Allgather, Iallgather), in, in_.count, send.type, out, out_.count, receive.type);
    case alltoall:
      return make(TOPOCOLL_BOTH_FORMS(Alltoall, Ialltoall), in, in_.count, send.type, out, out_.count, receive.type);
    case gatherv:
      return make(TOPOCOLL_BOTH_FORMS(Gatherv, Igatherv), in, in_.count, send.type, out, out_counts, out_places,
                  receive.type, root);
    case scatterv:
      return make(TOPOCOLL_BOTH_FORMS(Scatterv, Iscatterv), in, in_counts, in_places, send.type, out, out_.count,
                  receive.type, root);
    case allgatherv:
      return make(TOPOCOLL_BOTH_FORMS(Allgatherv, Iallgatherv), in, in_.count, send.type, out, out_counts, out_places,
                  receive.type);
    case alltoallv:
      return make(TOPOCOLL_BOTH_FORMS(Alltoallv, Ialltoallv), in, in_counts, in_places, send.type, out, out_counts,
                  out_places, receive.type);
    case alltoallw:
      return make(TOPOCOLL_BOTH_FORMS(Alltoallw, Ialltoallw), in, in_counts, in_places,
                  send.varying ? send.varying->types : nullptr, out, out_counts, out_places, receive.varying->types);
    case multicast: break;
  }
  PMPI_Comm_call_errhandler(comm, MPI_ERR_ARG);
  return MPI_ERR_ARG;
}

}  // namespace topocoll
