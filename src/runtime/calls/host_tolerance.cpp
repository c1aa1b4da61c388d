#include "runtime/calls/host_tolerance.hpp"

#include <algorithm>
#include <mutex>

#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

/// MPI allows one collective at a time on a communicator.
std::mutex one_trial_at_a_time;

struct TrialBuffer {
  void* address;
  int count;
  MPI_Datatype type;
};

int try_alone(Collective collective, TrialBuffer in, TrialBuffer out, MPI_Op op, MPI_Comm self) {
  using enum Collective;
  const HostMpi& mpi = host();
  const int start = 0;
  const std::scoped_lock lock(one_trial_at_a_time);
  switch (collective) {
    case reduce: return mpi.Reduce(in.address, out.address, in.count, in.type, op, 0, self);
    case allreduce: return mpi.Allreduce(in.address, out.address, in.count, in.type, op, self);
    case scan: return mpi.Scan(in.address, out.address, in.count, in.type, op, self);
    case exscan: return mpi.Exscan(in.address, out.address, in.count, in.type, op, self);
    case reduce_scatter:
    case reduce_scatter_block: return mpi.Reduce_scatter_block(in.address, out.address, in.count, in.type, op, self);
    case gatherv: return mpi.Gatherv(in.address, in.count, in.type, out.address, &out.count, &start, out.type, 0, self);
    case gather: return mpi.Gather(in.address, in.count, in.type, out.address, out.count, out.type, 0, self);
    case scatterv:
      return mpi.Scatterv(in.address, &in.count, &start, in.type, out.address, out.count, out.type, 0, self);
    case scatter: return mpi.Scatter(in.address, in.count, in.type, out.address, out.count, out.type, 0, self);
    case allgatherv:
      return mpi.Allgatherv(in.address, in.count, in.type, out.address, &out.count, &start, out.type, self);
    case allgather: return mpi.Allgather(in.address, in.count, in.type, out.address, out.count, out.type, self);
    case alltoallv:
      return mpi.Alltoallv(in.address, &in.count, &start, in.type, out.address, &out.count, &start, out.type, self);
    case alltoall: return mpi.Alltoall(in.address, in.count, in.type, out.address, out.count, out.type, self);
    default: return mpi.Bcast(out.address, out.count, out.type, 0, self);
  }
}

}  // namespace

bool host_allows_operator(MPI_Op op, MPI_Datatype type, MPI_Comm private_self) {
  std::byte in{};
  std::byte out{};
  return op != MPI_Op{} &&
         try_alone(Collective::allreduce, {&in, 0, type}, {&out, 0, type}, op, private_self) == MPI_SUCCESS;
}

bool host_tolerates(const Arguments& arguments, const Caller& caller, bool aliased) {
  using enum Collective;
  const Collective collective = arguments.collective;
  const BufferArgument& send = arguments.send;
  const BufferArgument& receive = arguments.receive;
  if (collective == alltoallw) return aliased;
  if (aliased) {
    // Copying a block onto itself is harmless, and two elements are enough for any host to object.
    if (send.varying || receive.varying || send.type != receive.type) return true;
    const TrialBuffer both{const_cast<void*>(send.address), static_cast<int>(std::min<MPI_Count>(send.count, 2)),
                           send.type};
    const bool own_block_is_apart =
        caller.rank != 0 && (collective == gather || collective == scatter || collective == allgather);
    return own_block_is_apart || try_alone(collective, both, both, arguments.op, caller.private_self) == MPI_SUCCESS;
  }

  if (collective == bcast) {
    // MPICH looks at the datatype only if there are elements. A lone rank's broadcast leaves them alone.
    const TrialBuffer buffer{const_cast<void*>(receive.address), receive.count > 0, receive.type};
    return try_alone(bcast, buffer, buffer, arguments.op, caller.private_self) == MPI_SUCCESS;
  }

  const bool is_root = caller.rank == arguments.root;
  const bool sends = send.address != MPI_IN_PLACE && (is_root || (collective != scatter && collective != scatterv));
  const bool receives = receive.address != MPI_IN_PLACE && (is_root || (collective != gather && collective != gatherv));
  std::byte in{};
  std::byte out{};
  return try_alone(collective, {&in, 0, sends || reduces(collective) ? send.type : MPI_BYTE},
                   {&out, 0, receives ? receive.type : MPI_BYTE}, arguments.op, caller.private_self) == MPI_SUCCESS;
}

}  // namespace topocoll
