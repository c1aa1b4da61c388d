#include "runtime/job.hpp"

#include <algorithm>

#include "runtime/discovery.hpp"
#include "runtime/gpu_presence.hpp"
#include "transport/device/modules.hpp"
#include "transport/exchange.hpp"

namespace topocoll {
namespace {

bool is_thread_multiple() {
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

bool any_rank_may_hold_gpu_memory(const Settings& settings, MPI_Comm comm) {
  if (settings.disable || settings.gpu_memory) return settings.gpu_memory.value_or(false);
  return !simulated && !on_all_ranks(!may_hold_gpu_memory(), comm);
}

std::string_view reason_to_bypass(const Settings& settings, bool may_hold_gpu_memory, MPI_Comm comm) {
  if (settings.disable) return "topocoll is disabled";
  if (!may_hold_gpu_memory) return {};
  if (!settings.policy.backends)
    return "the job may hold GPU memory; set TOPOCOLL_GPU_MEMORY=no if it passes none to MPI, or see "
           "TOPOCOLL_GPU_BACKEND";
  const bool has_foreign_gpu = settings.gpu_memory ? has_loaded_foreign_gpu_runtime() : may_hold_foreign_gpu_memory();
  if (!on_all_ranks(!has_foreign_gpu && gpu::driver_module().loaded, comm))
    return "the job may hold GPU memory that is not CUDA's, or topocoll's CUDA module cannot be loaded";
  return {};
}

/// Where ranks take turns on the cores, each message waits for its receiver's turn, and so the fewest rounds win.
void allow_for_crowding(Model& model) {
  constexpr double turn_seconds = 5e-6;
  for (LevelModel& level : model.levels) level.latency = std::max(level.latency, turn_seconds);
}

}  // namespace

Job::Job(MPI_Comm world, Settings settings)
    : settings_(std::move(settings)),
      threaded_(is_thread_multiple()),
      comm_(PrivateComm::duplicate(world)),
      self_(PrivateComm::duplicate(MPI_COMM_SELF)),
      may_hold_gpu_memory_(any_rank_may_hold_gpu_memory(settings_, comm_)),
      bypass_reason_(reason_to_bypass(settings_, may_hold_gpu_memory_, comm_)),
      host_(settings_.disable ? Host{} : meet_neighbours()),
      wait_policy_{comm_, host_.crowded, settings_.watchdog_seconds},
      datatypes_(self_),
      context_numbers_(largest_tag()),
      planners_(comm_, {host_.map, settings_.policy, host_.shared_memory.get(), rank_in(comm_), threaded_}),
      operations_(host_.shared_memory.get(), comm_, threaded_),
      background_(operations_, threaded_) {
  if (!simulated && !settings_.disable && !on_all_ranks(!host_.crowded, comm_))
    allow_for_crowding(settings_.policy.model);
  if (settings_.is_observed()) observer_ = std::make_unique<Observer>(*this);
  // From here on, errors belong to the program's communicators.
  PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  PMPI_Comm_set_errhandler(self_, MPI_ERRORS_RETURN);
}

Job::Host Job::meet_neighbours() const {
  const PrivateComm node = PrivateComm::node_of(comm_);
  Host found{discover(comm_, node, settings_.discovery), !simulated && is_crowded(node), nullptr, {}};
  if (simulated || !bypass_reason_.empty() || !settings_.shared_memory) return found;

  const int rank = rank_in(comm_);
  const PrivateComm neighbours = PrivateComm::split(node, found.map.place_of(rank).node);
  if (size_of(neighbours) > 1)
    found.shared_memory =
        SharedMemory::connect(neighbours, rank, {found.map.l2_bytes(), threaded_}, found.why_no_shared_memory);
  return found;
}

void Job::finish() const {
  if (observer_) observer_->finish();
}

}  // namespace topocoll
