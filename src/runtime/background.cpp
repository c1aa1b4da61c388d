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

int run_epilogue(const std::function<void()>& epilogue) {
  try {
    epilogue();
    return MPI_SUCCESS;
  } catch (...) {
    return error_code_of_exception();
  }
}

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
                        std::unique_ptr<Operation> operation, MPI_Request* request, std::function<void()> epilogue) {
  communicator.begin_agreeing();
  auto error = std::make_unique<int>(MPI_SUCCESS);
  check(PMPI_Grequest_start(fill_status, free_error, ignore_cancel, error.get(), request));

  const std::scoped_lock lock(mutex_);
  Pending& pending = queue_of(communicator).emplace_back();
  pending.call.plan = std::move(plan);
  pending.call.operation = std::move(operation);
  pending.call.queue_on(communicator);
  pending.epilogue = std::move(epilogue);
  pending.request = *request;
  pending.error = error.release();
  if (!advancing_) advance_all();
  attach_unless_idle();
}

void Background::take_on(Errand& errand) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(advancing_, true)) {
    const Progress progress = errand.advance();
    advancing_ = false;
    if (progress == Progress::done) return;
  }
  errands_.push_back(&errand);
  errand.under_way_.store(true, std::memory_order_relaxed);
  attach_unless_idle();
}

void Background::attach_unless_idle() {
  if (is_idle() || attached_.load(std::memory_order_relaxed)) return;
  attached_ = true;
  has_used_hook_ = true;
  attach_to_host_progress(*this);
}

std::deque<Background::Pending>& Background::queue_of(CommunicatorState& communicator) {
  if (!spare_queue_) return queues_[communicator.shared_from_this()];
  spare_queue_.key() = communicator.shared_from_this();
  return queues_.insert(std::exchange(spare_queue_, {})).position->second;
}

template <class Uses, class Free>
bool Background::keep_while_used(Uses uses, Free free) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<void> keeper;
  for (auto& [communicator, queue] : queues_)
    for (Pending& pending : queue) {
      if (!pending.call.operation || !uses(pending.call.operation->binding())) continue;
      if (!keeper) keeper = {this, [free](void* /*unused*/) mutable { free(); }};
      pending.kept_handles.push_back(keeper);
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
  attached_.store(!is_idle(), std::memory_order_relaxed);
  return {moved, !is_idle()};
}

bool Background::advance_now() noexcept {
  if (!attached_.load(std::memory_order_relaxed)) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock && !advancing_ && advance_all();
}

bool Background::advance_all() {
  advancing_ = true;
  bool moved = advance_errands();
  for (auto entry = queues_.begin(); entry != queues_.end();) {
    std::deque<Pending>& queue = entry->second;
    while (!queue.empty()) {
      Pending& oldest = queue.front();
      const Progress progress = oldest.call.advance();
      moved |= progress != Progress::none;
      if (progress != Progress::done) break;
      *oldest.error =
          oldest.call.error == MPI_SUCCESS && oldest.epilogue ? run_epilogue(oldest.epilogue) : oldest.call.error;
      if (oldest.call.operation) operations_.give_back(std::move(oldest.call.operation));
      oldest.kept_handles.clear();
      PMPI_Grequest_complete(oldest.request);
      queue.pop_front();
    }
    const auto served = entry++;
    if (!queue.empty()) continue;
    spare_queue_ = queues_.extract(served);
    spare_queue_.key() = nullptr;
  }
  advancing_ = false;
  return moved;
}

bool Background::advance_errands() {
  bool moved = false;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < errands_.size(); ++index) {  // NOLINT(modernize-loop-convert): the list may grow
    Errand* const errand = errands_[index];
    const Progress progress = errand->advance();
    moved |= progress != Progress::none;
    if (progress == Progress::done)
      errand->under_way_.store(false, std::memory_order_release);  // its owner may now destroy it
    else
      errands_[kept++] = errand;
  }
  errands_.resize(kept);
  return moved;
}

}  // namespace topocoll
