#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "runtime/calls/recent_calls.hpp"

namespace topocoll {

class Job;
class Planner;

/// What we keep for one of the program's communicators. Making it takes no communication and no MPI resource.
/// Its calls run one after another, in the order in which all ranks make them, so messages need no sequence number.
class CommunicatorState : public std::enable_shared_from_this<CommunicatorState> {
 public:
  CommunicatorState(Job& job, MPI_Comm handle, std::string_view bypass_reason = {});
  CommunicatorState(const CommunicatorState&) = delete;
  CommunicatorState& operator=(const CommunicatorState&) = delete;
  ~CommunicatorState();

  Job& job() const { return job_; }
  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Why the host MPI serves all its calls; empty if it does not. The same on all ranks.
  std::string_view bypass_reason() const { return bypass_reason_; }
  Planner& planner() const { return *planner_; }
  RecentCalls& recent_calls() { return recent_calls_; }

  /// See Planner::impose.
  void impose(Choice choice);

  /// The ranks exchange their context numbers in the first call that we serve, through a collective of the same kind.
  bool has_begun_agreeing() const { return own_context_ != 0; }
  void agree_now();
  void begin_agreeing();
  /// Whether the contexts are known yet. For the call whose turn it is.
  bool has_agreed();
  const Contexts& contexts() const { return contexts_; }
  int own_context() const { return own_context_; }

  /// Non-blocking calls queue by ticket.
  unsigned take_ticket() { return tickets_taken_++; }
  bool is_turn_of(unsigned ticket) const { return tickets_served_.load(std::memory_order_acquire) == ticket; }
  bool is_queue_empty() const { return is_turn_of(tickets_taken_); }
  void end_turn() { tickets_served_.fetch_add(1, std::memory_order_release); }

 private:
  void offer_context();
  void adopt_contexts();

  Job& job_;
  MPI_Comm handle_;
  int rank_;
  int size_;
  std::string_view bypass_reason_;
  int own_context_ = 0;
  Contexts contexts_;
  unsigned tickets_taken_ = 0;
  std::atomic<unsigned> tickets_served_ = 0;
  RecentCalls recent_calls_;
  std::shared_ptr<Planner> planner_;
  std::vector<int> offered_contexts_;
  MPI_Request agreement_ = MPI_REQUEST_NULL;
};

}  // namespace topocoll
