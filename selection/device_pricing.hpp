#pragma once

#include <span>
#include <vector>

#include "selection/selector.hpp"

namespace topocoll {

/// Where the ranks of a communicator and their GPUs are. It is the same on all of them.
struct DeviceSite {
  std::vector<Place> places;
  std::vector<int> gpus;  ///< by rank: a number that is equal where ranks share a GPU
  std::span<const GlobalLink> links{};
  bool mpi_reads_devices = false;
};

/// For device memory a node has two levels: ranks on one GPU, which take the place of a cache, and the rest.
std::vector<Place> device_places(const DeviceSite& site);

/// The policy by which our schedules are chosen for device memory: the model has a GPU's figures.
Policy device_policy(const Policy& policy, bool mpi_reads_devices);

/// Predicts the seconds that a call takes on each back end.
class DevicePricing {
 public:
  /// The policy must outlive it.
  DevicePricing(const Policy& policy, const DeviceSite& site);

  const Placement& placement() const { return on_devices_; }
  const Policy& policy() const { return device_policy_; }
  /// The back end must be able to serve the call. The host MPI's time is infinite.
  double seconds(Backend backend, Call call) const;

 private:
  double staged(const Call& call) const;
  double layered(const Call& call) const;
  double nccl(const Call& call, const Spread& spread) const;
  double nvshmem(const Call& call) const;
  double network_bandwidth(const Spread& spread) const;
  double turns() const;

  const Policy& host_policy_;
  const DeviceModel& gpu_;
  Policy device_policy_;
  Placement on_hosts_;
  Placement on_devices_;
  Placement one_per_node_;
  Spread spread_;
};

}  // namespace topocoll
