#pragma once

#include <span>
#include <vector>

#include "runtime/device/streams.hpp"
#include "runtime/device/team.hpp"

namespace topocoll {

/// Sends and receives that proceed together on a stream.
class TransferGroup {
 public:
  /// What a rank sends to itself goes on the stream at once. Throws Refusal.
  TransferGroup(std::span<const StreamTransfer> transfers, MPI_Comm comm, gpu::StreamHandle stream);

  void run_on(gpu::Channels& channels);
  /// The two ends of a message may group it differently, and one back end must not wait for another. So this takes
  /// the first that is asked for and open, whatever the sizes: NCCL, our own transport, the host MPI. Only NVSHMEM,
  /// whose sends do not wait, can take the messages that fit it from among the others.
  void run_on(DeviceTeam& team, Backends asked);

 private:
  void copy_own_messages(int rank);
  void run_on_nccl(DeviceTeam& team);
  void run_on_host_mpi(DeviceTeam& team);

  std::vector<DeviceMove> sends_;
  std::vector<DeviceMove> receives_;
  gpu::StreamHandle stream_;
};

}  // namespace topocoll
