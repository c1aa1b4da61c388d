#include "algorithms/verification/execution.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace topocoll {
namespace {

/// One end of a message.
struct MessageEnd {
  std::pair<int, int> channel;  // sender, receiver
  StepId step;
  int slot;  // in Schedule::peers
};

/// All sends or all arrivals, channel by channel.
std::vector<MessageEnd> message_ends(Schedules schedules, bool arrivals) {
  std::vector<MessageEnd> ends;
  for (int rank = 0; rank < std::ssize(schedules); ++rank)
    for (int index = 0; const Step& step : schedules[rank].steps) {
      if (step.arrives() == arrivals)
        for (int slot = step.peers.first; slot < step.peers.end; ++slot) {
          const int peer = schedules[rank].peers[slot];
          ends.push_back({arrivals ? std::pair(peer, rank) : std::pair(rank, peer), {rank, index}, slot});
        }
      ++index;
    }
  std::stable_sort(ends.begin(), ends.end(),
                   [](const MessageEnd& a, const MessageEnd& b) { return a.channel < b.channel; });
  return ends;
}

void check_pairs(Schedules schedules, std::span<const MessageEnd> sends, std::span<const MessageEnd> arrivals) {
  for (std::size_t n = 0; n < std::max(sends.size(), arrivals.size()); ++n) {
    if (n == arrivals.size() || (n < sends.size() && sends[n].channel < arrivals[n].channel))
      reject(FlawKind::unpaired, schedules, sends[n].step,
             "is never received by rank " + std::to_string(sends[n].channel.second));
    if (n == sends.size() || sends[n].channel != arrivals[n].channel)
      reject(FlawKind::unpaired, schedules, arrivals[n].step, "waits for a message that is never sent");
    if (step_at(schedules, sends[n].step).bytes() != step_at(schedules, arrivals[n].step).bytes())
      reject(FlawKind::unpaired, schedules, sends[n].step,
             "differs in size from its other end, " + describe(schedules, arrivals[n].step));
  }
}

/// Who waits for whom. A node is a local step, a send with its arrivals, or the end of one rank's round.
class WaitGraph {
 public:
  WaitGraph(const Execution& execution, std::span<const MessageEnd> sends, bool round_by_round)
      : execution_(execution), nodes_(execution.step_count()) {
    for (int rank = 0; rank < std::ssize(execution.schedules()); ++rank) add_rank(rank, round_by_round);
    for (std::size_t n = 1; n < sends.size(); ++n)
      if (sends[n].channel == sends[n - 1].channel) add_wait(node_of(sends[n].step), node_of(sends[n - 1].step));
  }

  /// The steps that can finish, in an order in which they can.
  std::vector<StepId> run() {
    std::vector<int> finished;
    for (int node = 0; node < std::ssize(nodes_); ++node)
      if (nodes_[node].waits == 0) finished.push_back(node);
    std::vector<StepId> order;
    for (std::size_t next = 0; next < finished.size(); ++next) {
      const Node& node = nodes_[finished[next]];
      if (node.step) order.push_back(*node.step);
      for (int wait = node.last_waiter; wait >= 0; wait = waits_[wait].previous)
        if (--nodes_[waits_[wait].waiter].waits == 0) finished.push_back(waits_[wait].waiter);
    }
    return order;
  }

  /// After `run`: steps of which each waits for the next, and the last for the first. Empty if all finished.
  std::vector<StepId> cycle() const {
    const auto stuck = std::ranges::find_if(nodes_, [](const Node& node) { return node.waits > 0; });
    if (stuck == nodes_.end()) return {};
    std::vector<int> blocker(nodes_.size());
    for (int node = 0; node < std::ssize(nodes_); ++node)
      if (nodes_[node].waits > 0)
        for (int wait = nodes_[node].last_waiter; wait >= 0; wait = waits_[wait].previous)
          blocker[waits_[wait].waiter] = node;

    int start = static_cast<int>(stuck - nodes_.begin());
    for (std::size_t hops = 0; hops < nodes_.size(); ++hops) start = blocker[start];
    std::vector<StepId> steps;
    int node = start;
    do {
      if (nodes_[node].step) steps.push_back(*nodes_[node].step);
      node = blocker[node];
    } while (node != start);
    return steps;
  }

 private:
  struct Node {
    std::optional<StepId> step;
    int waits = 0;
    int last_waiter = -1;  // in waits_
  };
  struct Wait {
    int waiter;
    int previous;  // of the waits for the same node
  };

  int node_of(StepId id) const {
    const bool arrives = step_at(execution_.schedules(), id).arrives();
    return execution_.number_of(arrives ? execution_.partners_of(id).front() : id);
  }

  void add_wait(int waiter, int awaited) {
    waits_.push_back({waiter, nodes_[awaited].last_waiter});
    nodes_[awaited].last_waiter = static_cast<int>(waits_.size()) - 1;
    ++nodes_[waiter].waits;
  }

  void add_rank(int rank, bool round_by_round) {
    const Schedule& schedule = execution_.schedules()[rank];
    int round_start = -1;
    int round_end = -1;
    for (StepId id{rank, 0}; id.index < std::ssize(schedule.steps); ++id.index) {
      const Step& step = schedule.steps[id.index];
      const int node = node_of(id);
      if (!step.arrives()) nodes_[node].step = id;
      for (const int earlier : schedule.prerequisites_of(step)) add_wait(node, node_of({rank, earlier}));
      if (!round_by_round) continue;
      if (id.index == 0 || schedule.steps[id.index - 1].round != step.round) {
        round_start = std::exchange(round_end, static_cast<int>(nodes_.size()));
        nodes_.emplace_back();
      }
      if (round_start >= 0) add_wait(node, round_start);
      add_wait(round_end, node);
    }
  }

  const Execution& execution_;
  std::vector<Node> nodes_;
  std::vector<Wait> waits_;
};

std::string describe_cycle(const Execution& execution, std::span<const StepId> cycle) {
  constexpr std::size_t most_shown = 6;
  std::string text;
  for (const StepId id : cycle.first(std::min(cycle.size(), most_shown))) {
    text += "\n  " + describe(execution.schedules(), id);
    const std::span<const StepId> arrivals = execution.partners_of(id);
    if (arrivals.size() == 1) text += ", which meets " + describe(execution.schedules(), arrivals.front());
  }
  if (cycle.size() > most_shown) text += "\n  and " + std::to_string(cycle.size() - most_shown) + " more";
  return "each of these waits for the next, and the last for the first:" + text;
}

}  // namespace

Execution::Execution(Schedules schedules) : schedules_(schedules) {
  for (const Schedule& schedule : schedules) {
    first_numbers_.push_back(first_numbers_.back() + static_cast<int>(schedule.steps.size()));
    partners_.emplace_back(schedule.peers.size());
  }
  const std::vector<MessageEnd> sends = message_ends(schedules, false);
  const std::vector<MessageEnd> arrivals = message_ends(schedules, true);
  check_pairs(schedules, sends, arrivals);
  for (std::size_t n = 0; n < sends.size(); ++n) {
    partners_[sends[n].step.rank][sends[n].slot] = arrivals[n].step;
    partners_[arrivals[n].step.rank][arrivals[n].slot] = sends[n].step;
  }

  WaitGraph round_by_round(*this, sends, true);
  order_ = round_by_round.run();
  const std::vector<StepId> cycle = round_by_round.cycle();
  if (cycle.empty()) return;

  WaitGraph as_executed(*this, sends, false);
  as_executed.run();
  if (const std::vector<StepId> deadlock = as_executed.cycle(); !deadlock.empty())
    throw Flaw(FlawKind::deadlock, "deadlock with unbuffered sends: " + describe_cycle(*this, deadlock));
  throw Flaw(FlawKind::round_order, "deadlock if rounds run one after another: " + describe_cycle(*this, cycle));
}

std::span<const StepId> Execution::partners_of(StepId id) const {
  const Run slots = step_at(schedules_, id).peers;
  return std::span(partners_[id.rank]).subspan(slots.first, slots.end - slots.first);
}

}  // namespace topocoll
