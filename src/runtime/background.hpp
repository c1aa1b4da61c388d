#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/calls/queued_call.hpp"
#include "transport/host_progress.hpp"

namespace topocoll {

/// Why the host MPI must serve the non-blocking form of a collective; empty if we can.
std::string_view reason_against_background(Collective collective);

/// The non-blocking calls under way. The host MPI gives them turns from within any of its calls, and the program
/// holds a generalized request for each, which any MPI function can finish.
class Background final : public ProgressClient {
 public:
  Background(OperationPool& operations, bool threaded) : operations_(operations), mutex_(threaded) {}
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  /// Takes a bound operation. An `epilogue` runs before the request completes. Throws MpiError.
  void submit(CommunicatorState& communicator, std::shared_ptr<const Plan> plan, std::unique_ptr<Operation> operation,
              MPI_Request* request, std::function<void()> epilogue);

  /// Advances the errand until it is done. Only for a host MPI with a progress hook.
  void take_on(Errand& errand);
  /// For whoever waits for an errand, and need not go through the host MPI. Says whether anything moved.
  bool advance_now() noexcept;

  /// A program may free what a call still uses. If one does, the handle is kept for it, and these return true.
  bool free_later(MPI_Datatype type);
  bool free_operator_later(MPI_Op op);

  Outcome take_turn() noexcept override;

 private:
  struct Pending {
    QueuedCall call;
    MPI_Request request = MPI_REQUEST_NULL;
    int* error = nullptr;  // belongs to the request
    std::vector<std::shared_ptr<void>> kept_handles;
    std::function<void()> epilogue;
  };

  /// Only the oldest call of each communicator moves.
  using Queues = std::map<std::shared_ptr<CommunicatorState>, std::deque<Pending>>;

  std::deque<Pending>& queue_of(CommunicatorState& communicator);
  template <class Uses, class Free>
  bool keep_while_used(Uses uses, Free free);
  bool is_idle() const { return queues_.empty() && errands_.empty(); }
  void attach_unless_idle();
  bool advance_all();
  bool advance_errands();

  OperationPool& operations_;
  OptionalMutex<std::recursive_mutex> mutex_;
  Queues queues_;
  Queues::node_type spare_queue_;  // saves a call three allocations
  std::vector<Errand*> errands_;
  std::atomic<bool> attached_ = false;
  bool has_used_hook_ = false;
  bool advancing_ = false;
};

}  // namespace topocoll
