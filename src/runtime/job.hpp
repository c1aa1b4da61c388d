#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/background.hpp"
#include "runtime/context_numbers.hpp"
#include "runtime/datatypes/datatypes.hpp"
#include "runtime/observer.hpp"
#include "runtime/planners.hpp"
#include "runtime/wait.hpp"
#include "selection/settings.hpp"
#include "transport/private_comm.hpp"

namespace topocoll {

/// What all communicators of a job share. It takes two of the host MPI's communicators, however many the program has.
class Job {
 public:
  /// Collective. A user's mistake makes all ranks throw the same InputError.
  Job(MPI_Comm world, Settings settings);

  /// Collective. Writes the report and the recording.
  void finish() const;

  const Settings& settings() const { return settings_; }
  const JobMap& map() const { return host_.map; }
  MPI_Comm comm() const { return comm_; }
  MPI_Comm self() const { return self_; }
  bool is_threaded() const { return threaded_; }
  /// Why the host MPI serves all calls; empty if it does not.
  std::string_view bypass_reason() const { return bypass_reason_; }
  bool may_hold_gpu_memory() const { return may_hold_gpu_memory_; }
  bool shares_memory() const { return host_.shared_memory != nullptr; }
  SharedMemory* shared_memory() const { return host_.shared_memory.get(); }
  /// Empty unless this rank has neighbours and cannot share memory with them.
  const std::string& why_no_shared_memory() const { return host_.why_no_shared_memory; }
  const WaitPolicy& wait_policy() const { return wait_policy_; }

  Datatypes& datatypes() { return datatypes_; }
  ContextNumbers& context_numbers() { return context_numbers_; }
  Planners& planners() { return planners_; }
  OperationPool& operations() { return operations_; }
  Background& background() { return background_; }
  /// Null unless there is to be a report or a recording.
  Observer* observer() const { return observer_.get(); }

 private:
  /// What comes of meeting the other ranks of this host.
  struct Host {
    JobMap map;
    bool crowded = false;
    std::unique_ptr<SharedMemory> shared_memory;
    std::string why_no_shared_memory;
  };

  Host meet_neighbours() const;

  Settings settings_;
  bool threaded_;
  PrivateComm comm_;
  PrivateComm self_;
  bool may_hold_gpu_memory_;
  std::string_view bypass_reason_;
  Host host_;
  WaitPolicy wait_policy_;
  Datatypes datatypes_;
  ContextNumbers context_numbers_;
  Planners planners_;
  OperationPool operations_;
  Background background_;
  std::unique_ptr<Observer> observer_;
};

}  // namespace topocoll
