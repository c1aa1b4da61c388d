#include "selection/calibration/experiments.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topocoll {
namespace {

using Ranks = std::vector<int>;
using DomainKey = std::array<int, level_count>;

/// Equal for two ranks if they share the level.
DomainKey domain_of(const Place& place, std::size_t level) {
  DomainKey key = place.by_level();
  std::fill_n(key.begin(), level, 0);
  return key;
}

/// The first of each list, then the second of each, and so on.
Ranks interleaved(std::span<const Ranks> lists) {
  std::multimap<std::size_t, int> by_turn;
  for (const Ranks& list : lists)
    for (std::size_t turn = 0; turn < list.size(); ++turn) by_turn.emplace(turn, list[turn]);
  Ranks all;
  for (const auto& [turn, rank] : by_turn) all.push_back(rank);
  return all;
}

std::vector<Ranks> divided(const Ranks& ranks, const auto& key_of) {
  std::map<DomainKey, Ranks> by_key;
  for (const int rank : ranks) by_key[key_of(rank)].push_back(rank);
  std::vector<Ranks> parts;
  parts.reserve(by_key.size());
  for (auto& [key, part] : by_key) parts.push_back(std::move(part));
  std::ranges::stable_sort(parts, std::greater{}, &Ranks::size);
  return parts;
}

std::vector<Flow> flows_between(const Ranks& sources, const Ranks& targets) {
  std::vector<Flow> flows(std::min<std::size_t>({sources.size(), most_arrivals * targets.size(), most_flows}));
  for (std::size_t index = 0; index < flows.size(); ++index)
    flows[index] = {sources[index], targets[index % targets.size()]};
  return flows;
}

std::vector<Flow> exchanges(int centre, const Ranks& others) {
  std::vector<Flow> flows;
  for (std::size_t index = 0; index < std::min<std::size_t>(others.size(), most_arrivals); ++index)
    flows.insert(flows.end(), {{centre, others[index]}, {others[index], centre}});
  return flows;
}

/// Every rank sends to the next few.
std::vector<Flow> all_busy(const Ranks& ranks) {
  const std::size_t count = std::min<std::size_t>(ranks.size(), most_flows);
  const auto each = std::min<std::size_t>({count - 1, most_flows / count, most_arrivals});
  std::vector<Flow> flows;
  for (std::size_t index = 0; index < count; ++index)
    for (std::size_t step = 1; step <= each; ++step) flows.push_back({ranks[index], ranks[(index + step) % count]});
  return flows;
}

class ExperimentPlan {
 public:
  explicit ExperimentPlan(std::span<const Place> places) : places_(places) {
    for (std::size_t level = 0; level < level_count; ++level)
      if (const std::vector<Ranks> parts = parts_of_largest_domain(level); !parts.empty())
        add_level(static_cast<Level>(level), parts);
  }

  std::vector<Experiment> experiments;

 private:
  std::vector<Ranks> by_level(const Ranks& ranks, std::size_t level) const {
    return divided(ranks, [&](int rank) { return domain_of(places_[rank], level); });
  }
  std::vector<Ranks> by_node(const Ranks& ranks) const {
    return by_level(ranks, static_cast<std::size_t>(Level::node));
  }

  /// Of the domains that have several. Larger parts come first, and each lists its nodes' ranks in turns.
  std::vector<Ranks> parts_of_largest_domain(std::size_t level) const {
    Ranks all(places_.size());
    std::ranges::generate(all, [next = 0]() mutable { return next++; });
    for (const Ranks& domain : by_level(all, level)) {
      auto parts = level > 0 ? by_level(domain, level - 1) : divided(domain, [](int rank) { return DomainKey{rank}; });
      if (parts.size() == 1) continue;
      for (Ranks& part : parts) part = interleaved(by_node(part));
      return parts;
    }
    return {};
  }

  void add_level(Level level, std::span<const Ranks> parts) {
    const Ranks& home = parts.front();
    const Ranks others = interleaved(parts.subspan(1));
    // Routes differ in length where a level spans switches, and the farthest level may hide some that nobody named.
    const std::size_t pairs = level > Level::node && is_whole_job(parts) ? std::min<std::size_t>(others.size(), 4) : 1;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const Flow flow{home[(1 + pair * home.size() / pairs) % home.size()],
                      others[pair * (others.size() - 1) / std::max<std::size_t>(pairs - 1, 1)]};
      experiments.push_back({Subject::one_flow, level, {flow}});
    }
    experiments.push_back({Subject::one_rank, level, exchanges(home.front(), others)});
    if (level <= Level::node) return add_shared(level, all_busy(interleaved(parts)));

    if (!std::exchange(has_nic_experiment_, true))
      add_shared(Level::network_switch, flows_between(by_node(home).front(), others));
    if (level == Level::network_switch) return;
    experiments.push_back({Subject::one_pair, level, flows_between(home, parts[1])});
    add_shared(level, flows_between(home, others));
  }

  bool is_whole_job(std::span<const Ranks> parts) const {
    std::size_t ranks = 0;
    for (const Ranks& part : parts) ranks += part.size();
    return ranks == places_.size();
  }

  void add_shared(Level level, std::vector<Flow> flows) {
    experiments.push_back({Subject::shared_resource, level, std::move(flows)});
  }

  std::span<const Place> places_;
  bool has_nic_experiment_ = false;
};

/// The most flows that have the same key.
double busiest(std::span<const Flow> flows, const auto& key_of) {
  std::map<decltype(key_of(Flow{})), double> counts;
  double most = 0;
  for (const Flow flow : flows) most = std::max(most, ++counts[key_of(flow)]);
  return most;
}

}  // namespace

std::vector<Experiment> plan_experiments(std::span<const Place> place_of_rank) {
  return ExperimentPlan(place_of_rank).experiments;
}

Volley volley_of(std::span<const Flow> flows, std::span<const Place> place_of_rank, double bytes) {
  const auto level_of = [&](Flow flow) { return shared_level(place_of_rank[flow.from], place_of_rank[flow.to]); };
  Volley volley{.level = level_of(std::ranges::max(flows, {}, level_of)),
                .bytes = bytes,
                .sends = busiest(flows, [](Flow flow) { return flow.from; }),
                .arrivals = busiest(flows, [](Flow flow) { return flow.to; })};
  const auto is_target = [&](Flow flow) { return std::ranges::count(flows, flow.from, &Flow::to) > 0; };
  if (std::ranges::none_of(flows, is_target)) (volley.sends < volley.arrivals ? volley.sends : volley.arrivals) = 0;
  const auto farthest = static_cast<std::size_t>(volley.level);
  if (volley.level <= Level::node) volley.shared[farthest] = static_cast<double>(flows.size());
  // In the network, all flows of an experiment cross its level.
  for (auto level = static_cast<std::size_t>(Level::network_switch); level <= farthest; ++level)
    volley.shared[level] = std::max(busiest(flows, [&](Flow f) { return domain_of(place_of_rank[f.from], level - 1); }),
                                    busiest(flows, [&](Flow f) { return domain_of(place_of_rank[f.to], level - 1); }));
  if (volley.level >= Level::group)
    volley.shared[pair_at(volley.level)] = busiest(flows, [&](Flow f) {
      return std::pair(domain_of(place_of_rank[f.from], farthest - 1), domain_of(place_of_rank[f.to], farthest - 1));
    });
  return volley;
}

}  // namespace topocoll
