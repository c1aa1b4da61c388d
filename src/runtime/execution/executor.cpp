#include "runtime/execution/executor.hpp"

#include <algorithm>

#include "transport/simulation.hpp"

namespace topocoll {
namespace {

/// A short program gives up its fixed order after this many idle polls, in case a later task is what a peer needs.
constexpr int stalls_before_counting = 64;

/// Local work proceeds in turns of this size, so that transfers keep flowing beside it.
constexpr std::size_t local_turn_bytes = shm::cell_bytes;

}  // namespace

Progress Executor::poll_in_order() {
  const int task_count = static_cast<int>(program_->tasks.size());
  bool moved = false;
  while (in_order_.task < task_count) {
    const Progress progress = attempt(program_->tasks[in_order_.task], in_order_.cursor, shm::Load::idle);
    if (progress == Progress::none) {
      if (in_order_.task + 1 < task_count && ++stalls_ > stalls_before_counting) start_counting();
      return moved ? Progress::some : Progress::none;
    }
    if (progress == Progress::done) in_order_ = {in_order_.task + 1, {}};
    moved = true;
  }
  return Progress::done;
}

void Executor::start_counting() {
  counting_ = true;
  prerequisites_left_ = program_->prerequisite_counts;
  for (int task = 0; task < in_order_.task; ++task)
    for (const int successor : program_->successors_of(program_->tasks[task])) --prerequisites_left_[successor];
  running_.clear();
  for (int task = in_order_.task; task < std::ssize(program_->tasks); ++task)
    if (prerequisites_left_[task] == 0) running_.push_back(task == in_order_.task ? in_order_ : Running{task, {}});
  unfinished_ = program_->tasks.size() - in_order_.task;
}

Progress Executor::poll_ready_tasks() {
  if (engine_) return poll_engine();
  const auto is_deal = [](const Running& running) { return running.cursor.route == shm::Cursor::Route::deal; };
  bool moved = sweep(shm::Load::busy);
  if (!moved && std::ranges::any_of(running_, is_deal))
    moved = sweep(shm::Load::only_shared_work) || sweep(shm::Load::idle);
  const bool would_hold_up_work = simulated && !running_.empty();
  if (!messages_.under_way().empty() && !would_hold_up_work) moved |= collect_messages();
  if (unfinished_ == 0) return Progress::done;
  return moved ? Progress::some : Progress::none;
}

Progress Executor::poll_engine() {
  for (std::size_t index = 0; index < running_.size(); ++index) {  // NOLINT(modernize-loop-convert): the list grows
    const int ticket = running_[index].task;
    const Task& task = program_->tasks[ticket];
    const int peer = task.peers.empty() ? Engine::Work::no_peer : program_->peers_of(task).front().address;
    engine_->start({task.action, peer, address_of(task.target), address_of(task.left), address_of(task.right),
                    task.bytes, ticket});
    if (task.next_on_channel >= 0) release(task.next_on_channel);
  }
  running_.clear();
  finished_by_engine_.clear();
  const bool moved = engine_->advance(finished_by_engine_, error_);
  for (const int task : finished_by_engine_) complete(program_->tasks[task]);
  if (unfinished_ == 0) return Progress::done;
  return moved ? Progress::some : Progress::none;
}

/// Gives each ready task one turn, those that become ready meanwhile too.
bool Executor::sweep(shm::Load load) {
  bool moved = false;
  std::size_t kept = 0;
  std::size_t seen = 0;
  for (std::size_t index = 0; index < running_.size(); ++index) {  // NOLINT(modernize-loop-convert): the list grows
    // Receives go first, since a peer's long message cannot start before its receive is posted.
    for (; seen < running_.size(); ++seen) {
      const Task& ready = program_->tasks[running_[seen].task];
      if (ready.by_message && ready.action != Action::send) post_message(running_[seen].task);
    }
    Running running = running_[index];
    const Task& task = program_->tasks[running.task];
    if (task.by_message) {
      if (task.action == Action::send) post_message(running.task);
      moved = true;
      continue;
    }
    const Progress progress = attempt(task, running.cursor, load);
    moved |= progress != Progress::none;
    if (progress == Progress::done)
      complete(task);
    else
      running_[kept++] = running;
  }
  running_.resize(kept);
  return moved;
}

bool Executor::collect_messages() {
  const std::span<const int> finished = messages_.collect(setting_.within_progress, error_);
  for (const int task : finished) complete(program_->tasks[task]);
  return !finished.empty();
}

void Executor::release(int task) {
  if (--prerequisites_left_[task] == 0) running_.push_back({task, {}});
}

void Executor::complete(const Task& task) {
  --unfinished_;
  for (const int successor : program_->successors_of(task)) release(successor);
}

Progress Executor::attempt(const Task& task, shm::Cursor& cursor, shm::Load load) {
  if (task.peers.empty()) return work_locally(task, cursor);
  const std::span<const Peer> peers = program_->peers_of(task);
  if (task.action == Action::send)
    return shared_memory_->send({peers, setting_.contexts, address_of(task.left), task.bytes, reducer_.kernel(),
                                 program_->receives, task.left.buffer != Buffer::input},
                                cursor, load);

  Delivery delivery{.target = address_of(task.target), .streams = task.streams};
  if (task.action != Action::receive) {
    delivery.kernel = reducer_.kernel();
    delivery.operand_is_left = task.action == Action::reduce_right;
    delivery.operand = address_of(delivery.operand_is_left ? task.left : task.right);
  }
  const Progress progress =
      shared_memory_->receive({peers.front().address, setting_.own_context, delivery, task.bytes}, cursor, load);
  if (cursor.truncated) error_ = MPI_ERR_TRUNCATE;
  return progress;
}

Progress Executor::work_locally(const Task& task, shm::Cursor& cursor) {
  const std::size_t offset = cursor.moved;
  std::size_t bytes = task.bytes - offset;
  if (bytes > local_turn_bytes && (running_.size() > 1 || !messages_.under_way().empty())) {
    const std::size_t element = task.action == Action::reduce ? reducer_.element_bytes() : 1;
    bytes = std::max(element, local_turn_bytes / element * element);
  }
  if (task.action == Action::copy)
    (task.streams ? stream_bytes : copy_bytes)(address_of(task.target) + offset, address_of(task.left) + offset, bytes);
  else if (task.action == Action::reduce)
    reducer_(address_of(task.target) + offset, address_of(task.left) + offset, address_of(task.right) + offset, bytes);
  cursor.moved += bytes;
  return cursor.moved == task.bytes ? Progress::done : Progress::some;
}

void Executor::post_message(int index) {
  const Task& task = program_->tasks[index];
  const Peer peer = program_->peers_of(task).front();
  if (task.action == Action::send)
    messages_.send(address_of(task.left), task.bytes, peer.address, setting_.contexts->of(peer.rank), index);
  else
    messages_.receive(address_of(task.target), task.bytes, peer.address, setting_.own_context, index);
  if (task.next_on_channel >= 0) release(task.next_on_channel);
}

std::vector<int> Executor::awaited_ranks() const {
  std::vector<int> ranks;
  const auto add_peers_of = [&](int task) {
    for (const Peer peer : program_->peers_of(program_->tasks[task])) ranks.push_back(peer.rank);
  };
  if (counting_)
    for (const Running& running : running_) add_peers_of(running.task);
  else if (program_ && in_order_.task < std::ssize(program_->tasks))
    add_peers_of(in_order_.task);
  std::ranges::for_each(messages_.under_way(), add_peers_of);
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

}  // namespace topocoll
