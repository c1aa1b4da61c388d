#include "runtime/background.hpp"

#include <algorithm>

#include "runtime/calls/failure.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

int fill_status(void* error, MPI_Status* status) {
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = MPI_ANY_TAG;
  PMPI_Status_set_elements(status, MPI_BYTE, 0);
  PMPI_Status_set_cancelled(status, 0);
  return *static_cast<int*>(error);
}

int free_error(void* error) {
  delete static_cast<int*>(error);
  return MPI_SUCCESS;
}

int ignore_cancel(void* /*error*/, int /*complete*/) { return MPI_SUCCESS; }

}  // namespace

Background::~Background() {
  if (has_used_hook_) detach_from_host_progress();
}

void Background::submit(CommunicatorState& communicator, std::shared_ptr<const Plan> plan,
                        std::unique_ptr<Operation> operation, MPI_Request* request) {
  if (!communicator.has_begun_agreeing()) communicator.begin_agreeing();
  auto error = std::make_unique<int>(MPI_SUCCESS);
  check(PMPI_Grequest_start(fill_status, free_error, ignore_cancel, error.get(), request));

  const std::scoped_lock lock(mutex_);
  pending_.push_back({communicator.shared_from_this(), std::move(plan), std::move(operation),
                      communicator.take_ticket(), *request, error.release()});
  advance_all();
  if (pending_.empty() || attached_.exchange(true)) return;
  has_used_hook_ = true;
  attach_to_host_progress(*this);
}

template <class Uses, class Free>
bool Background::keep_while_used(Uses uses, Free free) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<void> keeper;
  for (Pending& call : pending_) {
    if (!call.operation || !uses(call.operation->binding())) continue;
    if (!keeper) keeper = {this, [free](void* /*unused*/) mutable { free(); }};
    call.kept_handles.push_back(keeper);
  }
  return keeper != nullptr;
}

bool Background::free_later(MPI_Datatype type) {
  return keep_while_used(
      [&](const Binding& call) { return call.input.uses(type) || call.output.uses(type) || call.reducer.uses(type); },
      [type]() mutable { host().Type_free(&type); });
}

bool Background::free_operator_later(MPI_Op op) {
  return !predefined_operator(op) && keep_while_used([&](const Binding& call) { return call.reducer.op() == op; },
                                                     [op]() mutable { host().Op_free(&op); });
}

ProgressClient::Outcome Background::take_turn() noexcept {
  if (!attached_.load(std::memory_order_relaxed)) return {false, false};
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || advancing_) return {false, true};
  const bool moved = advance_all();
  attached_ = !pending_.empty();
  return {moved, !pending_.empty()};
}

bool Background::advance_all() {
  advancing_ = true;
  bool moved = false;
  for (auto call = pending_.begin(); call != pending_.end();) {
    const Progress progress = advance(*call);
    moved |= progress != Progress::none;
    if (progress != Progress::done) {
      ++call;
      continue;
    }
    call->communicator->end_turn();
    call->kept_handles.clear();
    PMPI_Grequest_complete(call->request);
    call = pending_.erase(call);
  }
  advancing_ = false;
  return moved;
}

Progress Background::advance(Pending& call) {
  try {
    if (!call.started) {
      if (!call.communicator->is_turn_of(call.ticket) || !call.communicator->has_agreed()) return Progress::none;
      call.operation->start(*call.plan, *call.communicator, true);
      call.started = true;
    }
    // A program that tests only now and then should still get through a long message.
    constexpr int most_polls = 64;
    Progress progress = call.operation->poll();
    const Progress first = progress;
    for (int polls = 1; progress == Progress::some && polls < most_polls; ++polls) progress = call.operation->poll();
    if (progress != Progress::done) return first;
    *call.error = call.operation->finish();
    operations_.give_back(std::move(call.operation));
  } catch (...) {
    *call.error = error_code_of_exception();
    operations_.abandon(std::move(call.operation));
  }
  return Progress::done;
}

}  // namespace topocoll
