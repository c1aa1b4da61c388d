#pragma once

#include <optional>

#include "runtime/device/backends/layered.hpp"
#include "runtime/device/backends/nccl.hpp"
#include "runtime/device/backends/nvshmem.hpp"
#include "runtime/device/backends/schedules.hpp"

namespace topocoll {

/// The GPUs of a communicator's ranks, and the back ends that run on them. Each is set up when it is first needed.
class DeviceTeam {
 public:
  /// Collective. The site lacks only its GPUs; this rank's is the current one, as it must be in all other calls.
  DeviceTeam(Job& job, MPI_Comm comm, DeviceSite site);

  int device() const { return stock_.device(); }
  MPI_Comm comm() const { return comm_; }
  bool mpi_reads_devices() const { return site_.mpi_reads_devices; }
  /// For calls that come without a stream.
  gpu::StreamHandle own_stream() const { return queue_.stream(); }
  BackendSelector& selector() { return selector_; }

  /// Collective the first time. A back end that cannot be had is ruled out.
  bool open(Backend backend);
  /// Collective. The selector's choice, among the back ends that open.
  const BackendChoice& choose(const Call& call, Fitness fitness);

  /// For any open back end but `staged` and `mpi`. Says which of our algorithms ran, if one did.
  Request run(Backend backend, const DeviceCall& call);
  /// Waits for the stream, and throws if NCCL fails meanwhile.
  void await(gpu::StreamHandle stream);
  /// Waits for all work that uses the back ends' memory.
  void await_last_use();

  /// Each is there once it is open.
  std::optional<ScheduleBackend> schedules;
  std::optional<LayeredBackend> layered;
  std::optional<NcclBackend> nccl;
  std::optional<NvshmemBackend> nvshmem;

 private:
  DeviceSite with_gpus(DeviceSite site);

  Job& job_;
  PrivateComm comm_;
  gpu::Stock& stock_;
  gpu::Queue queue_;
  bool nccl_sees_shared_gpu_ = false;
  DeviceSite site_;
  BackendSelector selector_;
};

}  // namespace topocoll
