#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "runtime/calls/recent_calls.hpp"

namespace topocoll {

class DeviceState;
class Job;
class Planner;
struct SeenCommunicator;

/// What we keep for one of the program's communicators. Making it takes no communication and no MPI resource.
/// Its calls run one after another, in the order in which all ranks make them, so messages need no sequence number.
class CommunicatorState : public std::enable_shared_from_this<CommunicatorState> {
 public:
  CommunicatorState(Job& job, MPI_Comm handle, std::string_view bypass_reason = {});
  /// For a multicast group in a parent that we serve, whose handle it borrows. It takes over this rank's one of the
  /// `contexts`.
  CommunicatorState(const CommunicatorState& parent, std::vector<int> job_ranks, int rank,
                    const std::vector<int>& contexts);
  CommunicatorState(const CommunicatorState&) = delete;
  CommunicatorState& operator=(const CommunicatorState&) = delete;
  ~CommunicatorState();

  Job& job() const { return job_; }
  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Why the host MPI serves all its calls; empty if it does not. The same on all ranks.
  std::string_view bypass_reason() const { return bypass_reason_; }
  /// Whether its calls without a stream must be searched for device memory.
  bool may_get_device_memory() const { return may_get_device_memory_; }
  Planner& planner() const { return *planner_; }
  RecentCalls& recent_calls() { return recent_calls_; }

  /// See Planner::impose.
  void impose(Choice choice);

  /// The ranks exchange their context numbers when they make the communicator, or else in its first call, through a
  /// collective of the same kind. Both do nothing once that has begun.
  void agree_now() {
    if (!has_begun_agreeing()) [[unlikely]]
      exchange_contexts();
  }
  void begin_agreeing();
  /// For the job's first communicator, to which every rank gives the same number.
  void agree_without_exchange();
  /// Whether the contexts are known yet. For the call whose turn it is.
  bool has_agreed();
  const Contexts& contexts() const { return contexts_; }
  int own_context() const { return own_context_; }

  /// Non-blocking calls wait in line.
  unsigned take_turn() { return turns_taken_++; }
  bool is_turn(unsigned turn) const { return turns_ended_.load(std::memory_order_acquire) == turn; }
  void end_turn() { turns_ended_.store(turns_ended_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }
  bool has_background_calls() const { return !is_turn(turns_taken_); }

  const SeenCommunicator* seen = nullptr;  ///< the Observer's
  std::shared_ptr<DeviceState> device;     ///< see DeviceState::of

 private:
  bool has_begun_agreeing() const { return own_context_ != 0; }
  void exchange_contexts();
  void offer_context();
  void adopt_contexts();

  Job& job_;
  MPI_Comm handle_;
  int rank_;
  int size_;
  std::string_view bypass_reason_;
  bool may_get_device_memory_ = false;
  int own_context_ = 0;
  Contexts contexts_;
  unsigned turns_taken_ = 0;
  std::atomic<unsigned> turns_ended_ = 0;
  RecentCalls recent_calls_{size_};
  std::shared_ptr<Planner> planner_;
  std::vector<int> offered_contexts_;
  MPI_Request agreement_ = MPI_REQUEST_NULL;
};

}  // namespace topocoll
