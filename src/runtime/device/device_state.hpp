#pragma once

#include <memory>
#include <optional>

#include "runtime/device/team.hpp"
#include "selection/settings.hpp"

namespace topocoll {

class CommunicatorState;

/// Whether the host MPI can read and write device memory, as the user or the MPI says.
bool host_mpi_reads_devices(const Settings& settings);

/// What a communicator keeps for calls that may have device memory. Making it takes neither communication nor a GPU.
/// Its calls come from one thread at a time.
class DeviceState {
 public:
  /// Null if only the host MPI can serve the communicator.
  static DeviceState* of(CommunicatorState* communicator);

  DeviceState(CommunicatorState& communicator, const std::vector<int>& job_ranks);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState();

  /// Null until `form_team`.
  DeviceTeam* team() const { return team_.get(); }
  /// Collective the first time, when it takes the current device.
  DeviceTeam& form_team();
  /// Collective the first time. Opens all that sends and receives may use, since they cannot do that themselves.
  DeviceTeam& prepare();
  bool is_prepared() const { return is_prepared_; }

  /// For calls in which some ranks have host memory, and perhaps no GPU.
  BackendSelector& selector_without_team();
  /// For sends and receives before `prepare`.
  gpu::Channels& makeshift_channels();

  /// After a failure in mid-call, when the GPU or MPI may still be using the back ends' memory.
  void give_up() { has_failed_ = true; }
  /// Throws if it has given up.
  void require_health() const;

  Binding binding;
  std::optional<Backend> imposed;

 private:
  CommunicatorState& communicator_;
  DeviceSite site_;
  std::optional<BackendSelector> selector_without_team_;
  std::unique_ptr<gpu::Channels> makeshift_channels_;
  std::unique_ptr<DeviceTeam> team_;
  bool is_prepared_ = false;
  bool has_failed_ = false;
};

/// Staged channels on a communicator of the program's, with its highest tags. They need no set-up.
std::unique_ptr<gpu::Channels> channels_on(MPI_Comm comm);

}  // namespace topocoll
