#include "api/task.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "runtime/calls/serve.hpp"
#include "runtime/device/streams.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"

namespace topocoll::detail {
namespace {

void append_in_parts(bool sends, int rank, const void* data, std::size_t bytes, std::vector<Transfer>& transfers) {
  auto* const start = static_cast<std::byte*>(const_cast<void*>(data));
  // The last part is always short, so that a message of another length cannot pass for whole parts.
  for (std::size_t offset = 0; offset <= bytes; offset += Messages::largest)
    transfers.push_back({sends, rank, start + offset, std::min(bytes - offset, Messages::largest)});
}

/// When a wait that gives up does so. Those that follow one which just has do not wait all over again.
class Patience {
 public:
  bool has_run_out() {
    const double now = PMPI_Wtime();
    if (deadline_ == 0) deadline_ = now < latest_end + 1 ? now : now + seconds;
    if (now < deadline_) return false;
    latest_end = now;
    return true;
  }

 private:
  static constexpr double seconds = 3;
  static inline std::atomic<double> latest_end = -1e9;
  double deadline_ = 0;
};

}  // namespace

void append_transfers(const Description& call, const Core& core, std::vector<Transfer>& transfers) {
  if (call.rank == MPI_PROC_NULL) return;
  require_rank(call.kind, call.rank, core);
  const Side& side = call.kind == Kind::send ? call.in : call.out;
  append_in_parts(call.kind == Kind::send, call.rank, side.data, side.count * side.element_bytes, transfers);
}

std::vector<Transfer> flat_multicast(const Arguments& arguments, const Core& core) {
  std::vector<Transfer> transfers;
  const bool is_root = core.rank() == arguments.root;
  for (int rank = 0; rank < core.size(); ++rank)
    if (is_root != (rank == arguments.root))
      append_in_parts(is_root, rank, arguments.receive.address, arguments.receive.count, transfers);
  return transfers;
}

Task::~Task() {
  if (!has_ended()) finish_quietly(is_active_ && std::uncaught_exceptions() > 0);
}

void Task::let_go() noexcept { finish_quietly(true); }

void Task::finish_quietly(bool gives_up) noexcept {
  try {
    if (is_active_) await(gives_up);
  } catch (const std::exception& error) {
    print_diagnostic(fmt::format("a call that nobody waited for has failed: {}", error.what()));
  }
  for (Step& step : steps_)
    if (step.ours.operation && !step.ours.is_lasting)
      core_->state()->job().operations().give_back(std::move(step.ours.operation));
  steps_.clear();
}

void Task::add(const Description& call) {
  core_->require_open();
  if (is_transfer(call.kind)) {
    transfers_.reserve(4);  // a halo exchange's
    append_transfers(call, *core_, transfers_);
  } else {
    steps_.emplace_back(call, *core_);
  }
}

void Task::require_idle(const char* verb) const {
  core_->require_open();
  if (is_active_) throw std::logic_error(fmt::format("{}: the call's last start has not been waited for", verb));
}

void Task::run() {
  require_idle("run");
  if (steps_.empty()) return core_->transfer(transfers_);
  start_transfers();
  is_active_ = has_batch_;
  for (Step& step : steps_) launch(step, true);
  if (has_batch_) await(false);
}

void Task::start() {
  require_idle("start");
  start_transfers();
  is_active_ = true;
  for (Step& step : steps_) launch(step, false);
}

/// A group's transfers start only if the host has to serve its multicast.
void Task::start_transfers() {
  has_batch_ = !transfers_.empty() && !core_->parent();
  if (has_batch_) batch_.start(core_->link(), transfers_, core_->background());
}

void Task::launch(Step& step, bool blocking) {
  const Arguments& arguments = step.translation.arguments();
  const auto on_host = [&] { return launch_on_host(step, blocking); };
  CommunicatorState* const state = core_->state();
  const auto serve = blocking ? serve_and_keep : start_and_keep;
  require_success(arguments.collective, state ? serve(*state, arguments, HostCall(on_host), step.ours) : on_host());
}

int Task::launch_on_host(Step& step, bool blocking) {
  if (!core_->parent())
    return step.fallback.call(step.translation, core_->handle(), blocking ? nullptr : &step.request);
  if (transfers_.empty()) transfers_ = flat_multicast(step.translation.arguments(), *core_);
  batch_.start(core_->link(), transfers_, core_->background());
  has_batch_ = true;
  return MPI_SUCCESS;
}

void Task::enqueue(Stream stream) {
  const Core& communicator = core_->parent() ? *core_->parent() : *core_;
  if (core_->parent()) {
    transfers_ = flat_multicast(steps_.front().translation.arguments(), *core_);
    for (Transfer& transfer : transfers_) transfer.rank = core_->members()[transfer.rank];
    steps_.clear();
  }
  std::vector<StreamTransfer> transfers;
  for (const Transfer& transfer : transfers_)
    transfers.push_back({transfer.sends ? StreamTransfer::Direction::send : StreamTransfer::Direction::receive,
                         transfer.rank, transfer.data, transfer.bytes});
  if (!transfers.empty())
    require_success("send and receive",
                    transfer_on_stream(communicator.state(), communicator.handle(), transfers, stream));
  for (const Step& step : steps_) {
    const Arguments& arguments = step.translation.arguments();
    require_success(arguments.collective, serve_on_stream(core_->state(), core_->handle(), arguments, stream));
  }
}

bool Task::is_over(Step& step, bool may_wait) {
  if (step.request == MPI_REQUEST_NULL) return !step.ours.is_under_way();
  int complete = 1;
  step.host_error =
      may_wait ? PMPI_Wait(&step.request, MPI_STATUS_IGNORE) : PMPI_Test(&step.request, &complete, MPI_STATUS_IGNORE);
  if (step.host_error != MPI_SUCCESS) step.request = MPI_REQUEST_NULL;
  return complete != 0 || step.host_error != MPI_SUCCESS;
}

Progress Task::poll(bool may_wait) {
  Background* const background = core_->background();
  const bool moved = background && background->advance_now();
  const Progress progress = has_batch_ ? batch_.poll(may_wait) : Progress::done;
  const bool are_over = std::ranges::all_of(steps_, [&](Step& step) { return is_over(step, may_wait); });
  if (progress == Progress::done && are_over) return Progress::done;
  if (moved || progress == Progress::some) return Progress::some;
  // An errand only looks at its messages, as it may be running within the host's progress engine.
  if (!are_over && core_->needs_host_messages()) core_->nudge_host();
  return Progress::none;
}

void Task::await(bool gives_up) {
  Patience patience;
  const auto poll_or_give_up = [&] {
    const Progress progress = poll(!gives_up && core_->may_wait_in_host());
    if (progress != Progress::none || !gives_up || !patience.has_run_out()) return progress;
    gives_up = false;
    if (const std::vector<int> ranks = has_batch_ ? batch_.withdraw_receives() : std::vector<int>(); !ranks.empty())
      print_diagnostic(fmt::format("rank {} gives up a receive from {}", core_->rank(), describe_ranks(ranks)));
    else
      print_diagnostic(fmt::format("rank {} cannot go on before {} is over", core_->rank(), describe()));
    return Progress::some;
  };
  wait_until_done(core_->wait_policy(), poll_or_give_up, [&](double seconds) { core_->complain(seconds, describe()); });
  conclude();
}

std::string Task::describe() const {
  if (steps_.empty()) return "a message with " + describe_ranks(batch_.ranks());
  return fmt::format("a non-blocking {}", topocoll::name_of(steps_.front().translation.arguments().collective));
}

void Task::conclude() {
  is_active_ = false;
  for (Step& step : steps_) {
    const Collective collective = step.translation.arguments().collective;
    const int error = std::exchange(step.ours.error, MPI_SUCCESS);
    if (error != MPI_SUCCESS && core_->is_open()) PMPI_Comm_call_errhandler(core_->handle(), error);
    require_success(collective, error);
    require_success(collective, std::exchange(step.host_error, MPI_SUCCESS));
  }
  if (has_batch_) check_outcome(transfers_);
}

void Task::wait() {
  if (is_active_) await(false);
}

bool Task::test() {
  if (!is_active_) return true;
  if (poll(false) != Progress::done) {
    core_->nudge_host();
    return false;
  }
  conclude();
  return true;
}

}  // namespace topocoll::detail
