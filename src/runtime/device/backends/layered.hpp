#pragma once

#include <optional>

#include "runtime/device/backends/joining.hpp"
#include "runtime/device/backends/schedules.hpp"
#include "runtime/device/device_call.hpp"

namespace topocoll {

/// Allreduce and broadcast with NCCL as the level within a node. The data are cut into as many parts as the smallest
/// node has ranks. The i-th ranks of all nodes form a rail, on which one of our schedules carries part i, each through
/// its own rank's NIC.
class LayeredBackend {
 public:
  /// Collective. Throws Unavailable.
  LayeredBackend(Job& job, MPI_Comm comm, const DeviceSite& site, const Policy& policy, gpu::Stock& stock);

  /// Says how the rails did it, if this rank is on one.
  Request run(const DeviceCall& call);
  void check() { team_->check(); }

 private:
  Extent part_of(const DeviceCall& call, int rail) const;
  void launch_by_part(const DeviceCall& call, gpu::NcclCall::Kind kind, const std::byte* input);
  Request run_rail(const DeviceCall& call);

  std::vector<int> node_of_rank_;
  std::vector<int> seat_of_rank_;  // among the ranks of its node
  int rails_ = 0;
  std::unique_ptr<gpu::NcclTeam> team_;
  std::vector<int> nodes_on_rail_;
  std::optional<ScheduleBackend> rail_;
};

}  // namespace topocoll
