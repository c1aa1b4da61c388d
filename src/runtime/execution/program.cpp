#include "runtime/execution/program.hpp"

#include <algorithm>
#include <map>

#include "transport/messages.hpp"
#include "transport/shm/deal.hpp"

namespace topocoll {
namespace {

/// About a core's share of the caches. A longer result would not stay there anyway.
constexpr std::size_t smallest_streamed_result = std::size_t{4} << 20;

class ProgramWriter {
 public:
  ProgramWriter(Program& program, const Schedule& schedule) : program_(program), schedule_(schedule) {
    program.tasks.reserve(schedule.steps.size());
    tasks_of_step_.reserve(schedule.steps.size());
  }

  void add(const Step& step, const std::function<Program::Route(int)>& route_to) {
    const int first_task = task_count();
    const int first_peer = peer_count();
    std::vector<Peer> remote;
    for (const int rank : schedule_.peers_of(step)) {
      const Program::Route route = route_to(rank);
      (route.in_shared_memory ? program_.peers : remote).push_back({rank, route.address});
    }
    const Run near{first_peer, peer_count()};
    for (const Peer peer : remote) add_messages(step, peer);
    if (remote.empty() || !near.empty()) add_task(step, false, near);
    tasks_of_step_.push_back({first_task, task_count()});
  }

  void link() {
    std::ranges::sort(links_);
    links_.erase(std::unique(links_.begin(), links_.end()), links_.end());
    program_.successors.reserve(links_.size());
    for (const auto& [earlier, later] : links_) {
      Run& run = program_.tasks[earlier].successors;
      if (run.empty()) run.first = static_cast<int>(program_.successors.size());
      program_.successors.push_back(later);
      run.end = static_cast<int>(program_.successors.size());
      ++program_.prerequisite_counts[later];
    }
  }

 private:
  int task_count() const { return static_cast<int>(program_.tasks.size()); }
  int peer_count() const { return static_cast<int>(program_.peers.size()); }

  void add_messages(const Step& step, Peer peer) {
    program_.peers.push_back(peer);
    std::size_t offset = 0;
    do {
      Step part = step;
      for (Slice* const data : part.slices())
        if (!data->empty()) *data = data->part(offset, std::min(data->size - offset, Messages::largest));
      add_task(part, true, {peer_count() - 1, peer_count()});
    } while ((offset += Messages::largest) < step.bytes());
  }

  void add_task(const Step& step, bool by_message, Run peers) {
    const int index = task_count();
    const bool streams = step.target.buffer == Buffer::output && step.bytes() >= smallest_streamed_result;
    program_.tasks.push_back(
        {step.action, by_message, streams, step.bytes(), step.target, step.left, step.right, peers, {}});
    program_.prerequisite_counts.push_back(0);
    program_.receives |= step.arrives();
    program_.is_short &= !by_message && step.bytes() < shm::smallest_offer;
    for (const int earlier : schedule_.prerequisites_of(step))
      for (int task = tasks_of_step_[earlier].first; task < tasks_of_step_[earlier].end; ++task)
        links_.emplace_back(task, index);
    for (const Peer peer : program_.peers_of(program_.tasks.back())) queue_on_channel(index, peer);
  }

  /// MPI keeps messages in the order in which they start. A ring carries one message at a time.
  void queue_on_channel(int index, Peer peer) {
    const Program::Task& task = program_.tasks[index];
    const auto [last, is_first] = last_on_channel_.try_emplace({peer.rank, task.action == Action::send}, index);
    if (is_first) return;
    if (task.by_message) {
      program_.tasks[last->second].next_on_channel = index;
      ++program_.prerequisite_counts[index];
    } else {
      links_.emplace_back(last->second, index);
    }
    last->second = index;
  }

  Program& program_;
  const Schedule& schedule_;
  std::vector<Run> tasks_of_step_;
  std::vector<std::pair<int, int>> links_;
  std::map<std::pair<int, bool>, int> last_on_channel_;
};

}  // namespace

Program::Program(const Schedule& schedule, const std::function<Route(int)>& route_to)
    : scratch_bytes(schedule.scratch_bytes) {
  ProgramWriter writer(*this, schedule);
  for (const Step& step : schedule.steps) writer.add(step, route_to);
  writer.link();
}

}  // namespace topocoll
