#pragma once

#include <memory>

#include "runtime/errand.hpp"
#include "runtime/operation.hpp"

namespace topocoll {

/// A collective that is bound and planned, and runs when its communicator's earlier calls are over. It can be queued
/// again once it is done, which is what makes a call persistent.
class QueuedCall final : public Errand {
 public:
  /// The communicator must outlive the run. Throws MpiError.
  void queue_on(CommunicatorState& communicator);
  Progress advance() noexcept override;

  std::shared_ptr<const Plan> plan;
  std::unique_ptr<Operation> operation;  ///< null again if it failed midway
  int error = MPI_SUCCESS;
  /// It gets an operation of its own, as one from the pool may hold the working memory of a much larger call.
  bool is_lasting = false;

 private:
  Progress run_a_little();

  CommunicatorState* communicator_ = nullptr;
  unsigned turn_ = 0;
  bool started_ = false;
};

}  // namespace topocoll
