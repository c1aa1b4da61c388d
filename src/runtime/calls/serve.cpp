#include "runtime/calls/serve.hpp"

#include <fmt/core.h>

#include "runtime/calls/cross_check.hpp"
#include "runtime/calls/failure.hpp"
#include "runtime/device/any_memory.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"

namespace topocoll {
namespace {

constexpr std::string_view invalid_argument = "an argument is invalid";

/// One call on its way through the runtime.
class Service {
 public:
  Service(CommunicatorState& communicator, const Arguments& arguments, bool blocking)
      : communicator_(communicator),
        job_(communicator.job()),
        arguments_(arguments),
        ruling_{.collective = arguments.collective, .blocking = blocking, .reason = communicator.bypass_reason()},
        started_(job_.observer() ? read_ticks() : 0) {}

  int run_blocking(HostCall host_call) {
    return attempt(host_call, [&]() -> std::optional<int> {
      if (!bind_arguments()) return std::nullopt;
      // A multicast group has no MPI communicator on which to compare.
      if (job_.settings().check && arguments_.collective != Collective::multicast) [[unlikely]]
        check(cross_check(operation_->binding(), communicator_.handle()));
      return choose_plan() ? std::optional(execute()) : std::nullopt;
    });
  }

  Request run_unobserved() {
    try {
      const bool is_ours = bind_arguments() && choose_plan();
      if (is_ours) check(execute());
      if (operation_) job_.operations().give_back(std::move(operation_));
      return is_ours ? Request{ruling_.plan->choice.algorithm, ruling_.plan->choice.parameters} : Request{};
    } catch (...) {
      if (operation_) job_.operations().abandon(std::move(operation_));
      throw;
    }
  }

  int start_non_blocking(HostCall host_call, MPI_Request* request, std::function<void()> write_back) {
    DeviceRuling on_copies{Backend::staged};
    if (ruling_.reason.empty()) ruling_.reason = reason_against_background(arguments_.collective);
    if (!request) ruling_.reason = invalid_argument;
    return attempt(host_call, [&]() -> std::optional<int> {
      if (!bind_arguments() || !choose_plan()) return std::nullopt;
      if (write_back) [[unlikely]] {
        on_copies.algorithm = {ruling_.plan->choice.algorithm, ruling_.plan->choice.parameters};
        ruling_.device = &on_copies;
      }
      job_.background().submit(communicator_, *plan_, std::move(operation_), request, std::move(write_back));
      return MPI_SUCCESS;
    });
  }

  int run_kept(HostCall host_call, QueuedCall& kept) {
    // In a simulation all calls must share one operation, which numbers their messages.
    if (simulated || job_.settings().check) return run_blocking(host_call);
    return attempt(host_call, [&]() -> std::optional<int> {
      if (!resume(kept)) return std::nullopt;
      const int result = execute();
      kept.operation = std::move(operation_);
      return result;
    });
  }

  int start_kept(HostCall host_call, QueuedCall& kept) {
    // There is no request, so what the host does to those of calls with varying counts is no concern.
    if (ruling_.reason.empty()) ruling_.reason = reason_against_background(Collective::barrier);
    return attempt(host_call, [&]() -> std::optional<int> {
      if (!resume(kept)) return std::nullopt;
      kept.operation = std::move(operation_);
      kept.queue_on(communicator_);
      job_.background().take_on(kept);
      return MPI_SUCCESS;
    });
  }

 private:
  /// Takes up the kept call, or binds and plans it the first time. False if it is the host's.
  bool resume(QueuedCall& kept) {
    if (!ruling_.reason.empty()) return false;
    if (kept.operation) {
      operation_ = std::move(kept.operation);
      ruling_.plan = (plan_ = &kept.plan)->get();
      return true;
    }
    if (kept.is_lasting) operation_ = job_.operations().make();
    if (!bind_arguments() || !choose_plan()) return kept.is_lasting = false;
    kept.plan = *plan_;
    return true;
  }

  /// `own_call` gives an error code, or nothing if the call is the host's. Error handlers run last and outside the
  /// `try`, since they may throw or free the communicator.
  template <class OwnCall>
  int attempt(HostCall host_call, OwnCall own_call) {
    std::optional<int> own_result;
    try {
      own_result = own_call();
      if (operation_) job_.operations().give_back(std::move(operation_));
    } catch (...) {
      own_result = error_code_of_exception();
      if (operation_) job_.operations().abandon(std::move(operation_));
    }
    const int result = own_result ? *own_result : host_call();
    if (result != MPI_SUCCESS) [[unlikely]] {
      if (own_result) PMPI_Comm_call_errhandler(communicator_.handle(), result);
    } else if (Observer* const observer = job_.observer()) [[unlikely]] {
      observer->note(communicator_, arguments_, ruling_, started_);
    }
    return result;
  }

  bool bind_arguments() {
    if (!ruling_.reason.empty()) return false;
    if (!operation_) operation_ = job_.operations().take();
    if ((plan_ = communicator_.recent_calls().recall(arguments_, operation_->binding()))) return true;
    const Caller caller{communicator_.rank(), communicator_.size(), job_.datatypes(), job_.self()};
    if (bind_call(arguments_, caller, operation_->binding())) return true;
    ruling_.reason = invalid_argument;
    return false;
  }

  /// False if the choice is the host MPI.
  bool choose_plan() {
    if (!plan_) {
      plan_ = &(found_plan_ = communicator_.planner().plan_for(PlanKey(operation_->binding())));
      communicator_.recent_calls().remember(arguments_, operation_->binding(), found_plan_);
    }
    ruling_.plan = plan_->get();
    return ruling_.plan->choice.algorithm != nullptr;
  }

  int execute() {
    if (communicator_.has_background_calls()) [[unlikely]]
      wait_until_done(
          job_.wait_policy(),
          [&] {
            const bool moved = job_.background().advance_now();
            if (!communicator_.has_background_calls()) return Progress::done;
            return moved ? Progress::some : Progress::none;
          },
          [&](double seconds) { complain(seconds, "an earlier non-blocking call"); });
    communicator_.agree_now();
    operation_->start(**plan_, communicator_, false);
    wait_until_done(
        job_.wait_policy(), [&] { return operation_->poll(); },
        [&](double seconds) { complain(seconds, describe_ranks(operation_->awaited_ranks())); });
    if (job_.observer() && ruling_.plan->counts) [[unlikely]]
      ruling_.second_stage = std::make_unique<Program>(operation_->take_second_stage());
    return operation_->finish();
  }

  void complain(double seconds, const std::string& awaited) const {
    print_diagnostic(fmt::format("rank {} of {} (world rank {}) has waited {:.1f} s in {} for {}", communicator_.rank(),
                                 describe_communicator(communicator_.handle()), rank_in(job_.comm()), seconds,
                                 name_of(arguments_.collective), awaited));
  }

  CommunicatorState& communicator_;
  Job& job_;
  const Arguments& arguments_;
  Ruling ruling_;
  Ticks started_;
  std::unique_ptr<Operation> operation_;
  const std::shared_ptr<const Plan>* plan_ = nullptr;
  std::shared_ptr<const Plan> found_plan_;
};

}  // namespace

int serve(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call) {
  if (communicator.may_get_device_memory()) [[unlikely]]
    return serve_any_memory(communicator, arguments, host_call);
  return serve_on_host(communicator, arguments, host_call);
}

int serve(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, MPI_Request* request) {
  if (communicator.may_get_device_memory()) [[unlikely]]
    return serve_any_memory(communicator, arguments, host_call, request);
  return serve_on_host(communicator, arguments, host_call, request, {});
}

int serve_on_host(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call) {
  return Service(communicator, arguments, true).run_blocking(host_call);
}

int serve_on_host(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, MPI_Request* request,
                  std::function<void()> write_back) {
  return Service(communicator, arguments, false).start_non_blocking(host_call, request, std::move(write_back));
}

Request run_unobserved(CommunicatorState& communicator, const Arguments& arguments) {
  return Service(communicator, arguments, true).run_unobserved();
}

int serve_and_keep(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, QueuedCall& kept) {
  return Service(communicator, arguments, true).run_kept(host_call, kept);
}

int start_and_keep(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, QueuedCall& kept) {
  return Service(communicator, arguments, false).start_kept(host_call, kept);
}

}  // namespace topocoll
