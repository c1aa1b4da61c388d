#include "runtime/communicator_state.hpp"

#include "runtime/job.hpp"
#include "transport/host_progress.hpp"

namespace topocoll {

CommunicatorState::CommunicatorState(Job& job, MPI_Comm handle, std::string_view bypass_reason)
    : job_(job),
      handle_(handle),
      rank_(rank_in(handle)),
      size_(size_of(handle)),
      bypass_reason_(job.bypass_reason().empty() ? bypass_reason : job.bypass_reason()) {
  if (!bypass_reason_.empty()) return;
  int is_inter = 0;
  PMPI_Comm_test_inter(handle, &is_inter);
  if (is_inter)
    bypass_reason_ = "an intercommunicator";
  else if (!(planner_ = job.planners().planner_for(handle)))
    bypass_reason_ = "the communicator reaches outside MPI_COMM_WORLD";
  else
    may_get_device_memory_ = job.may_hold_gpu_memory();
}

CommunicatorState::CommunicatorState(const CommunicatorState& parent, std::vector<int> job_ranks, int rank,
                                     const std::vector<int>& contexts)
    : job_(parent.job_),
      handle_(parent.handle_),
      rank_(rank),
      size_(static_cast<int>(job_ranks.size())),
      own_context_(contexts[rank]),
      contexts_(contexts),
      planner_(job_.planners().planner_for(std::move(job_ranks))) {}

CommunicatorState::~CommunicatorState() {
  if (has_begun_agreeing()) job_.context_numbers().give_back(own_context_);
}

void CommunicatorState::impose(Choice choice) {
  planner_->impose(std::move(choice));
  recent_calls_ = RecentCalls(size_);
}

void CommunicatorState::exchange_contexts() {
  offer_context();
  // In a simulation, tags count messages and name no context.
  if (size_ > 1 && !simulated)
    check(host().Allgather(&own_context_, 1, MPI_INT, offered_contexts_.data(), 1, MPI_INT, handle_));
  adopt_contexts();
}

void CommunicatorState::begin_agreeing() {
  if (has_begun_agreeing()) return;
  offer_context();
  check(host().Iallgather(&own_context_, 1, MPI_INT, offered_contexts_.data(), 1, MPI_INT, handle_, &agreement_));
}

void CommunicatorState::agree_without_exchange() {
  own_context_ = job_.context_numbers().take();
  contexts_ = Contexts(std::vector{own_context_});
}

bool CommunicatorState::has_agreed() {
  if (agreement_ == MPI_REQUEST_NULL) return true;
  if (!is_complete(agreement_)) return false;
  check(PMPI_Wait(&agreement_, MPI_STATUS_IGNORE));
  adopt_contexts();
  return true;
}

void CommunicatorState::offer_context() {
  own_context_ = job_.context_numbers().take();
  offered_contexts_.assign(size_, own_context_);
}

void CommunicatorState::adopt_contexts() { contexts_ = Contexts(std::exchange(offered_contexts_, {})); }

}  // namespace topocoll
