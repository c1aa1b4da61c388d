#include "runtime/device/device_state.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "runtime/job.hpp"
#include "runtime/process.hpp"
#include "transport/host_progress.hpp"

namespace topocoll {
namespace {

/// Taking NCCL or NVSHMEM down waits for the other ranks without calling MPI, while one of them may still be waiting
/// for a message of ours.
void await_all_members(const DeviceTeam& team) {
  if (!team.nccl && !team.layered && !team.nvshmem) return;
  MPI_Request barrier = MPI_REQUEST_NULL;
  check(host().Ibarrier(team.comm(), &barrier));
  await_device([&] { return is_complete(barrier) ? Progress::done : Progress::none; },
               [] { return "the other ranks to free its communicator"; });
  check(PMPI_Wait(&barrier, MPI_STATUS_IGNORE));
}

}  // namespace

bool host_mpi_reads_devices(const Settings& settings) {
  if (settings.gpu_aware_mpi) return *settings.gpu_aware_mpi;
  static const bool claims_to = [] {
    const auto query = reinterpret_cast<int (*)()>(host_symbol("MPIX_Query_cuda_support"));
    return query && query() == 1;
  }();
  return claims_to;
}

std::unique_ptr<gpu::Channels> channels_on(MPI_Comm comm) {
  return std::make_unique<gpu::Channels>(comm, largest_tag() - gpu::Channels::tag_count + 1,
                                         gpu::Channels::Routes(size_of(comm), gpu::Route::staged),
                                         gpu::Stock::of(gpu::driver().current_device()));
}

DeviceState* DeviceState::of(CommunicatorState* communicator) {
  if (!communicator || communicator->job().settings().disable) return nullptr;
  if (!communicator->device) {
    const std::vector<int> job_ranks = communicator->job().planners().job_ranks_of(communicator->handle());
    if (std::ranges::count(job_ranks, MPI_UNDEFINED) > 0) return nullptr;
    communicator->device = std::make_shared<DeviceState>(*communicator, job_ranks);
  }
  return communicator->device.get();
}

DeviceState::DeviceState(CommunicatorState& communicator, const std::vector<int>& job_ranks)
    : communicator_(communicator) {
  const Job& job = communicator.job();
  for (const int rank : job_ranks) site_.places.push_back(job.map().place_of(rank));
  site_.gpus.resize(job_ranks.size());
  std::iota(site_.gpus.begin(), site_.gpus.end(), 0);
  site_.links = job.map().global_links();
}

DeviceState::~DeviceState() {
  // Programs often reset their device before MPI_Finalize, after which its handles are not even fit to destroy.
  if (has_failed_ || !running_job()) {
    if (team_ && !has_failed_) team_->nvshmem.reset();  // its threads would outlive the process's clean-up
    static_cast<void>(team_.release());
    static_cast<void>(makeshift_channels_.release());
  } else if (team_) {
    try {
      const gpu::OnDevice on_device(team_->device());
      await_all_members(*team_);
      team_->await_last_use();
      team_.reset();
    } catch (...) {
      static_cast<void>(team_.release());
    }
  }
}

DeviceTeam& DeviceState::form_team() {
  if (!team_) {
    DeviceSite site = site_;
    site.mpi_reads_devices = host_mpi_reads_devices(communicator_.job().settings());
    team_ = std::make_unique<DeviceTeam>(communicator_.job(), communicator_.handle(), std::move(site));
  }
  return *team_;
}

DeviceTeam& DeviceState::prepare() {
  DeviceTeam& team = form_team();
  if (is_prepared_) return team;
  const Backends asked = communicator_.job().settings().policy.backends.value_or(Backends::automatic());
  team.open(Backend::schedules);
  for (const Backend backend : {Backend::nccl, Backend::nvshmem})
    if (asked.has(backend)) team.open(backend);
  is_prepared_ = true;
  return team;
}

BackendSelector& DeviceState::selector_without_team() {
  if (!selector_without_team_) selector_without_team_.emplace(communicator_.job().settings().policy, site_);
  return *selector_without_team_;
}

gpu::Channels& DeviceState::makeshift_channels() {
  if (!makeshift_channels_) makeshift_channels_ = channels_on(communicator_.handle());
  return *makeshift_channels_;
}

void DeviceState::require_health() const {
  if (has_failed_) throw std::runtime_error("an earlier call on device memory has failed on this communicator");
}

}  // namespace topocoll
