#include "simulation.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <vector>

#include "algorithms/verification/flaw.hpp"

namespace topocoll {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

struct Flow {
  double bytes_left;
  double most;  // bytes per second
  std::vector<int> links;
  std::function<void()> done;
  double rate = 0;
};

/// The bandwidth that flows share.
class Links {
 public:
  Links(const Model& model, std::span<const Place> places) : model_(model), places_(places) {}

  /// A later reader of a published message takes nothing more from its writer.
  std::vector<int> between(int sender, int receiver, bool written_before) {
    const Level level = shared_level(places_[sender], places_[receiver]);
    const double own = model_[level].rank_bandwidth;
    if (level <= Level::node) {
      std::vector links{link({core, receiver}, own), of_domain(memory, level, sender, model_[level].shared_bandwidth)};
      if (!written_before) links.push_back(link({core, sender}, own));
      return links;
    }
    std::vector links{link({rank_out, sender}, own), link({rank_in, receiver}, own)};
    for (const auto& [left, crossed] : {std::pair{Level::node, Level::network_switch},
                                        {Level::network_switch, Level::group},
                                        {Level::group, Level::machine}}) {
      if (level < crossed) break;
      links.push_back(of_domain(exit, left, sender, model_[crossed].shared_bandwidth));
      links.push_back(of_domain(entry, left, receiver, model_[crossed].shared_bandwidth));
    }
    if (level == Level::group)
      links.push_back(link({pair, places_[sender].group, places_[receiver].group, places_[sender].network_switch,
                            places_[receiver].network_switch},
                           model_.switch_pair_bandwidth));
    if (level == Level::machine)
      links.push_back(link({pair, places_[sender].group, places_[receiver].group}, model_.group_pair_bandwidth));
    return links;
  }

  /// Max-min fairness, to within a few percent.
  void share(std::vector<Flow>& flows) const {
    std::vector<double> spare = bandwidth_;
    std::vector<int> users(spare.size());
    std::vector<Flow*> growing;
    for (Flow& flow : flows) {
      growing.push_back(&flow);
      for (const int link : flow.links) ++users[link];
    }
    while (!growing.empty()) {
      double least = never;
      for (Flow* flow : growing) {
        flow->rate = flow->most;
        for (const int link : flow->links) flow->rate = std::min(flow->rate, spare[link] / users[link]);
        least = std::min(least, flow->rate);
      }
      std::erase_if(growing, [&](const Flow* flow) {
        if (flow->rate > 1.1 * least) return false;
        for (const int link : flow->links) {
          spare[link] -= flow->rate;
          --users[link];
        }
        return true;
      });
    }
  }

 private:
  enum Kind { core, memory, rank_out, rank_in, exit, entry, pair };
  using Name = std::array<int, level_count + 2>;

  int link(const Name& name, double bandwidth) {
    const auto [found, is_new] = numbers_.try_emplace(name, static_cast<int>(bandwidth_.size()));
    if (is_new) bandwidth_.push_back(bandwidth);
    return found->second;
  }

  int of_domain(Kind kind, Level level, int rank, double bandwidth) {
    Name name{kind, static_cast<int>(level)};
    const auto numbers = places_[rank].by_level();
    std::copy(numbers.begin() + static_cast<int>(level), numbers.end(), name.begin() + 2);
    return link(name, bandwidth);
  }

  const Model& model_;
  std::span<const Place> places_;
  std::map<Name, int> numbers_;
  std::vector<double> bandwidth_;
};

class Simulation {
 public:
  Simulation(const Model& model, std::span<const Place> places, Schedules schedules)
      : model_(model),
        places_(places),
        schedules_(schedules),
        links_(model, places),
        free_at_(places.size()),
        states_(places.size()) {
    for (int rank = 0; rank < std::ssize(schedules); ++rank) prepare(rank);
  }

  double run(double tick) {
    while (!events_.empty() || !flows_.empty()) {
      links_.share(flows_);
      double until = never;
      if (!events_.empty()) until = events_.begin()->first;
      for (const Flow& flow : flows_) until = std::min(until, flows_since_ + flow.bytes_left / flow.rate);
      advance_to(flows_.empty() ? until : std::max(until, flows_since_ + tick));
    }
    return finished_at_;
  }

 private:
  struct State {
    int waiting_for = 0;
    int parts_left = 0;  // of a send, its messages
    std::vector<int> dependents;
    std::vector<int> next_on_channel;
    std::vector<std::size_t> messages;
  };
  struct Message {
    StepId send{-1};
    StepId arrival{-1};
    bool written_before = false;
    int ends_ready = 0;  // the arrival has started, and the data has come or the send has started
  };

  State& state(StepId id) { return states_[id.rank][id.index]; }
  const LevelModel& link_of(const Message& message) const { return model_[level_of(message)]; }
  Level level_of(const Message& message) const {
    return shared_level(places_[message.send.rank], places_[message.arrival.rank]);
  }
  double bytes_of(StepId id) const { return static_cast<double>(step_at(schedules_, id).bytes()); }
  bool is_eager(const Message& message) const { return bytes_of(message.send) <= link_of(message).eager_limit; }

  void prepare(int rank) {
    const Schedule& schedule = schedules_[rank];
    states_[rank].resize(schedule.steps.size());
    std::map<std::pair<int, int>, std::vector<int>> earlier_on_channel;
    for (int index = 0; index < std::ssize(schedule.steps); ++index) {
      const Step& step = schedule.steps[index];
      State& ours = states_[rank][index];
      for (const int earlier : schedule.prerequisites_of(step)) states_[rank][earlier].dependents.push_back(index);
      ours.waiting_for = 1 + static_cast<int>(schedule.prerequisites_of(step).size());
      for (const int peer : schedule.peers_of(step)) {
        const auto channel = step.arrives() ? std::pair(peer, rank) : std::pair(rank, peer);
        std::vector<int>& earlier = earlier_on_channel[channel];
        if (!earlier.empty()) {
          states_[rank][earlier.back()].next_on_channel.push_back(index);
          ++ours.waiting_for;
        }
        const auto [number, is_new] = numbers_.try_emplace({channel, earlier.size()}, messages_.size());
        Message& message = is_new ? messages_.emplace_back() : messages_[number->second];
        (step.arrives() ? message.arrival : message.send) = {rank, index};
        if (!step.arrives()) message.written_before = ours.parts_left++ > 0;
        ours.messages.push_back(number->second);
        earlier.push_back(index);
      }
      events_.emplace(0, [this, rank, index] { release({rank, index}); });
    }
  }

  void advance_to(double time) {
    for (Flow& flow : flows_) {
      const double end = flows_since_ + flow.bytes_left / flow.rate;
      flow.bytes_left = end <= time ? 0 : flow.bytes_left - flow.rate * (time - flows_since_);
      if (flow.bytes_left <= 0) events_.emplace(end, std::move(flow.done));
    }
    std::erase_if(flows_, [](const Flow& flow) { return flow.bytes_left <= 0; });
    flows_since_ = time;
    while (!events_.empty() && events_.begin()->first <= time) {
      auto event = events_.extract(events_.begin());
      now_ = event.key();
      event.mapped()();
    }
  }

  void work(int rank, double seconds, std::function<void()> then) {
    free_at_[rank] = std::max(free_at_[rank], now_) + seconds;
    events_.emplace(free_at_[rank], std::move(then));
  }

  void release(StepId id) {
    if (--state(id).waiting_for > 0) return;
    const Step& step = step_at(schedules_, id);
    if (step.action == Action::join) return finish(id);
    if (state(id).messages.empty()) {
      const double rate = step.action == Action::copy ? model_.copy_rate : model_.reduction_rate;
      return work(id.rank, model_.step_overhead + bytes_of(id) / rate, [this, id] { finish(id); });
    }
    for (const std::size_t number : state(id).messages) {
      Message& message = messages_[number];
      step.arrives() ? meet(message) : work(id.rank, link_of(message).overhead, [this, &message] { post(message); });
    }
    for (const int next : state(id).next_on_channel) release({id.rank, next});
  }

  void post(Message& message) {
    if (!is_eager(message)) return meet(message);
    travel(message, link_of(message).latency, [this, &message] {
      if (level_of(message) <= Level::node) sent(message);
      meet(message);
    });
    if (level_of(message) > Level::node) sent(message);
  }

  void meet(Message& message) {
    if (++message.ends_ready < 2) return;
    if (is_eager(message)) return take(message);
    travel(message, link_of(message).latency + link_of(message).rendezvous, [this, &message] {
      sent(message);
      take(message);
    });
  }

  void travel(const Message& message, double delay, const std::function<void()>& done) {
    events_.emplace(now_ + delay, [this, &message, done] {
      flows_.push_back({bytes_of(message.send), link_of(message).flow_bandwidth,
                        links_.between(message.send.rank, message.arrival.rank, message.written_before), done});
    });
  }

  void sent(const Message& message) {
    if (--state(message.send).parts_left == 0) finish(message.send);
  }

  void take(const Message& message) {
    const StepId id = message.arrival;
    const double copying = level_of(message) <= Level::node ? 1 / model_.copy_rate : 0;  // which reducing replaces
    const bool reduces = step_at(schedules_, id).action != Action::receive;
    const double per_byte = reduces ? std::max(0.0, 1 / model_.reduction_rate - copying) : 0;
    work(id.rank, link_of(message).overhead + bytes_of(id) * per_byte, [this, id] { finish(id); });
  }

  void finish(StepId id) {
    finished_at_ = std::max(finished_at_, now_);
    for (const int dependent : state(id).dependents) release({id.rank, dependent});
  }

  const Model& model_;
  std::span<const Place> places_;
  Schedules schedules_;
  Links links_;
  std::vector<double> free_at_;
  std::vector<std::vector<State>> states_;
  std::map<std::pair<std::pair<int, int>, std::size_t>, std::size_t> numbers_;  // by channel and turn
  std::deque<Message> messages_;
  std::multimap<double, std::function<void()>> events_;
  std::vector<Flow> flows_;
  double flows_since_ = 0;
  double now_ = 0;
  double finished_at_ = 0;
};

}  // namespace

double simulate(const Model& model, std::span<const Place> places, std::span<const Schedule> schedules, double tick) {
  return Simulation(model, places, schedules).run(tick);
}

}  // namespace topocoll
