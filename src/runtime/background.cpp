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

std::string_view reason_against_background(Collective collective) {
  if (!host_has_progress_hook()) return "this MPI has no hook by which a non-blocking call could advance";
  if (has_varying_counts(collective) && host_writes_to_requests_with_arrays())
    return "this MPI's Fortran bindings need their own kind of request for this call";
  return {};
}

Background::~Background() {
  if (has_used_hook_) detach_from_host_progress();
}

void Background::submit(CommunicatorState& communicator, std::shared_ptr<const Plan> plan,
                        std::unique_ptr<Operation> operation, MPI_Request* request) {
  if (!communicator.has_begun_agreeing()) communicator.begin_agreeing();
  auto error = std::make_unique<int>(MPI_SUCCESS);
  check(PMPI_Grequest_start(fill_status, free_error, ignore_cancel, error.get(), request));

  const std::scoped_lock lock(mutex_);
  queues_[communicator.shared_from_this()].push_back(
      {std::move(plan), std::move(operation), *request, error.release()});
  communicator.count_background_calls(+1);
  if (!advancing_) advance_all();
  if (queues_.empty() || attached_.exchange(true)) return;
  has_used_hook_ = true;
  attach_to_host_progress(*this);
}

template <class Uses, class Free>
bool Background::keep_while_used(Uses uses, Free free) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<void> keeper;
  for (auto& [communicator, queue] : queues_)
    for (Pending& call : queue) {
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
  attached_ = !queues_.empty();
  return {moved, !queues_.empty()};
}

bool Background::advance_all() {
  advancing_ = true;
  bool moved = false;
  for (auto entry = queues_.begin(); entry != queues_.end();) {
    auto& [communicator, queue] = *entry;
    while (!queue.empty()) {
      const Progress progress = advance(queue.front(), *communicator);
      moved |= progress != Progress::none;
      if (progress != Progress::done) break;
      queue.front().kept_handles.clear();
      communicator->count_background_calls(-1);
      PMPI_Grequest_complete(queue.front().request);
      queue.pop_front();
    }
    entry = queue.empty() ? queues_.erase(entry) : std::next(entry);
  }
  advancing_ = false;
  return moved;
}

Progress Background::advance(Pending& call, CommunicatorState& communicator) {
  try {
    if (!call.started) {
      if (!communicator.has_agreed()) return Progress::none;
      call.operation->start(*call.plan, communicator, true);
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
