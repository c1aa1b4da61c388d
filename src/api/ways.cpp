#include "topocoll/ways.hpp"

#include <stdexcept>

#include "api/repeats.hpp"
#include "api/task.hpp"
#include "runtime/calls/serve.hpp"

namespace topocoll {
namespace detail {
namespace {

void transfer_now(const Description& call, Core& core) {
  const Side& side = call.kind == Kind::send ? call.in : call.out;
  Transfer only{call.kind == Kind::send, call.rank, static_cast<std::byte*>(const_cast<void*>(side.data)),
                side.count * side.element_bytes};
  if (only.bytes < Messages::largest && call.rank >= 0 && call.rank < core.size()) return core.transfer({&only, 1});
  std::vector<Transfer> transfers;
  append_transfers(call, core, transfers);
  core.transfer(transfers);
}

void serve_now(const Translation& translation, QueuedCall* kept, Core& core) {
  const Arguments& arguments = translation.arguments();
  const Collective collective = arguments.collective;  // an error handler's own calls may replace a kept translation
  const auto on_host = [&]() -> int {
    if (!core.parent()) return HostFallback().call(translation, core.handle());
    std::vector<Transfer> transfers = flat_multicast(arguments, core);
    core.transfer(transfers);
    return MPI_SUCCESS;
  };
  CommunicatorState* const state = core.state();
  if (!state) return require_success(collective, on_host());
  require_success(collective, kept ? serve_and_keep(*state, arguments, HostCall(on_host), *kept)
                                   : serve_on_host(*state, arguments, HostCall(on_host)));
}

}  // namespace

void EndTask::operator()(Task* task) const noexcept { delete task; }

OwnedTask Target::new_task() const {
  core->require_open();
  return OwnedTask(new Task(core));
}

OwnedTask Target::new_task(const Description& call) const {
  OwnedTask task = new_task();
  task->add(call);
  return task;
}

void add_to(Task& task, const Description& call) { task.add(call); }

void Blocking::operator()(const Description& call) const {
  core->require_open();
  if (is_transfer(call.kind)) return transfer_now(call, *core);
  if (Repeats::Kept* const kept = core->repeats().find(call, *core))
    return serve_now(kept->translation, &kept->ours, *core);
  serve_now(Translation(call, *core, false), nullptr, *core);
}

void Blocking::drive(OwnedTask task) { task->run(); }

Pending Starting::drive(OwnedTask task) {
  task->start();
  return Pending(std::move(task));
}

Persistent Keeping::drive(OwnedTask task) {
  task->make_lasting();
  return Persistent(std::move(task));
}

void Enqueueing::drive(OwnedTask task) const { task->enqueue(stream); }

}  // namespace detail

void Pending::wait() {
  if (task_) task_->wait();
}

bool Pending::test() { return !task_ || task_->test(); }

void Persistent::run() {
  if (!task_) throw std::logic_error("run: this Persistent holds no call");
  task_->run();
}

void Persistent::start() {
  if (!task_) throw std::logic_error("start: this Persistent holds no call");
  task_->start();
}

}  // namespace topocoll
