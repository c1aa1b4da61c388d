#include "runtime/calls/queued_call.hpp"

#include "runtime/calls/failure.hpp"
#include "runtime/job.hpp"

namespace topocoll {

void QueuedCall::queue_on(CommunicatorState& communicator) {
  communicator.begin_agreeing();
  communicator_ = &communicator;
  turn_ = communicator.take_turn();
  started_ = false;
}

Progress QueuedCall::advance() noexcept {
  try {
    if (const Progress progress = run_a_little(); progress != Progress::done) return progress;
    error = operation->finish();
  } catch (...) {
    error = error_code_of_exception();
    communicator_->job().operations().abandon(std::move(operation));
  }
  communicator_->end_turn();
  return Progress::done;
}

Progress QueuedCall::run_a_little() {
  if (!started_) {
    if (!communicator_->is_turn(turn_) || !communicator_->has_agreed()) return Progress::none;
    operation->start(*plan, *communicator_, true);
    started_ = true;
  }
  return poll_while_moving([&] { return operation->poll(); });
}

}  // namespace topocoll
