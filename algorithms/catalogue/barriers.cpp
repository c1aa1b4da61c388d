#include "algorithms/compose/leaders.hpp"

namespace topocoll {
namespace {

void disseminate(Builder& b, const Team& team, int radix) {
  for (long stride = 1; stride < team.size(); stride *= radix) {
    const long end = std::min<long>(stride * radix, team.size());
    std::vector<int> listeners;
    for (long distance = stride; distance < end; distance += stride)
      listeners.push_back(team.rank(team.ahead(static_cast<int>(distance))));
    b.signal(listeners);
    for (long distance = stride; distance < end; distance += stride)
      b.await(team.rank(team.behind(static_cast<int>(distance))));
    b.after(b.rounds_since(0));
  }
}

/// The last member hears from the others.
void arrive(Builder& b, const Team& team) {
  const int leader = team.size() - 1;
  if (team.index() != leader) return b.signal(team.rank(leader));
  for (int member = 0; member < leader; ++member) b.await(team.rank(member));
  b.after(b.rounds_since(0));
}

void release(Builder& b, const Team& team) {
  const int leader = team.size() - 1;
  if (team.index() == leader) return b.signal(team.ranks(0, leader));
  b.await(team.rank(leader));
  b.after(b.rounds_since(0));
}

/// Ranks report up the splits and are released down them. With `top_radix`, the farthest split disseminates instead.
void nested_barrier(Builder& b, const Nesting& nesting, int rank, int top_radix) {
  const std::vector<Split> all = nesting.splits(nesting.position_of(rank));
  const std::span<const Split> splits = splits_led_into(all, nesting.position_of(rank));
  const bool disseminates = top_radix != 0 && !all.empty() && splits.size() == all.size();
  const std::span<const Split> tree = splits.subspan(disseminates ? 1 : 0);
  for (std::size_t depth = tree.size(); depth-- > 0;) arrive(b, last_of_each_part(nesting, tree[depth]));
  if (disseminates) disseminate(b, last_of_each_part(nesting, all.front()), top_radix);
  for (const Split& split : tree) release(b, last_of_each_part(nesting, split));
}

Cost nested_barrier_cost(const Nesting& nesting, const Pricing& pricing, int top_radix) {
  Cost cost;
  for (const Stage& stage : nesting.stages()) {
    Volley release = nesting.fan_out(stage, 0);
    release.published = true;
    cost += top_radix != 0 ? doubling_among_leaders(nesting, pricing, stage, std::exchange(top_radix, 0), 0)
                           : pricing.round_back(release, true) + pricing.round(release);
  }
  return cost;
}

/// `radix_of` gives the radix of the dissemination among the leaders of whole levels.
Algorithm disseminating(Algorithm algorithm, int (*radix_of)(const Scenario&)) {
  algorithm.collective = Collective::barrier;
  algorithm.bytes = "0";
  algorithm.cost = [=](const Scenario& scenario, const Pricing& pricing) {
    return nested_barrier_cost(whole_levels(scenario), pricing, radix_of(scenario));
  };
  algorithm.emit = [=](Builder& b, const Task& task) {
    nested_barrier(b, whole_levels(task), task.rank, radix_of(task));
  };
  return algorithm;
}

int given_radix(const Scenario& scenario) { return std::max(scenario.parameters.radix, 2); }

}  // namespace

Entries barriers_entries() {
  return {disseminating({.name = "flat",
                         .summary = "Every rank raises one flag and watches all the others.",
                         .source = "Classic",
                         .rounds = "1",
                         .needs = {.one_node = true}},
                        [](const Scenario& scenario) { return std::max(scenario.size(), 2); }),
          disseminating({.name = "dissemination",
                         .summary = "In round j every rank signals the k − 1 ranks at multiples of k^j ahead.",
                         .source = "Classic, here for any k",
                         .rounds = "⌈log_k p⌉",
                         .parameters = {Parameter::radix}},
                        given_radix),
          disseminating({.name = "hierarchical",
                         .summary = "Ranks report to a leader at each level, and the topmost leaders disseminate.",
                         .source = "Classic",
                         .rounds = "⌈log_k w⌉ for a top level of width w, and 2 for each other level",
                         .parameters = {Parameter::levels, Parameter::radix}},
                        given_radix),
          {.name = "tree",
           .collective = Collective::barrier,
           .summary = "Ranks report up a k-nomial tree that follows the hierarchy, and are released down it.",
           .source = "Classic",
           .rounds = "2 ⌈log_k w⌉ for each level of width w",
           .bytes = "0",
           .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix},
           .cost = [](const Scenario& scenario,
                      const Pricing& pricing) { return nested_barrier_cost(Nesting(scenario), pricing, 0); },
           .emit = [](Builder& b, const Task& task) { nested_barrier(b, Nesting(task), task.rank, 0); }}};
}

}  // namespace topocoll
