#include <algorithm>

#include "algorithms/compose/shapes.hpp"
#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// How the message gets into one group: the switch of the root's group that serves it, and the position that it
/// reaches.
struct Crossing {
  int sender = -1;
  int entry = -1;
};

/// By group. The link's own switches serve where they are occupied; idle switches, and then all in turn, elsewhere.
std::vector<Crossing> plan_crossings(const Bearings& at) {
  const Domains groups = at.nesting.domains(Level::group);
  const Domains switches = at.nesting.domains(Level::network_switch);
  const int home = groups.index_at(at.root);
  const Run senders = switches.touching(groups[home]);
  std::vector<Crossing> crossings(at.nesting.lineup().census(Level::group).domains);
  std::vector<bool> has_work(size_of(senders));
  for (const Gateway& gateway : at.task.placement.gateways_from(home)) {
    Crossing& crossing = crossings[gateway.to_group];
    if (crossing.sender >= 0) continue;
    crossing.entry = gateway.far_end;
    if (gateway.near_end == Gateway::unoccupied) continue;
    crossing.sender = switches.index_at(gateway.near_end);
    has_work[crossing.sender - senders.first] = true;
  }
  int idle = 0;
  int turn = 0;
  for (int group = 0; group < std::ssize(crossings); ++group) {
    Crossing& crossing = crossings[group];
    if (crossing.entry == Gateway::unoccupied) crossing.entry = groups[group].first;
    if (group == home || crossing.sender >= 0) continue;
    while (idle < size_of(senders) && has_work[idle]) ++idle;
    crossing.sender = senders.first + (idle < size_of(senders) ? idle++ : turn++ % size_of(senders));
  }
  crossings[home] = {.entry = at.root};
  return crossings;
}

/// A sender and the entries that it serves form a tree, which is flat in LLF.
Route cross_groups(const Bearings& at, std::span<const Crossing> crossings, const Crossing& ours, const Tree& tree) {
  const Domains switches = at.nesting.domains(Level::network_switch);
  const int sender = ours.sender >= 0 ? ours.sender : switches.index_at(at.position);
  std::vector<int> members{led_by(at.root)(switches[sender])};
  for (const Crossing& crossing : crossings)
    if (crossing.sender == sender) members.push_back(crossing.entry);
  const int index = static_cast<int>(std::ranges::find(members, at.position) - members.begin());
  const Team team(static_cast<int>(members.size()), index, [&](int member) { return at.rank_at(members[member]); });
  Route route = index < team.size() ? tree.route(team, 0, at.blocks.whole()) : Route{};
  route.rounds = tree.rounds(static_cast<int>(crossings.size()));
  return route;
}

Tree crossing_tree(const Scenario& scenario, bool forest) {
  return {Shape::knomial, forest ? or_else(scenario.parameters.radix, 2) : scenario.size() + 1};
}

Route llf_route(const Bearings& at, bool forest) {
  const std::vector<Crossing> crossings = plan_crossings(at);
  const Crossing& ours = crossings[at.nesting.domains(Level::group).index_at(at.position)];
  const std::vector<Split> splits = at.nesting.splits(at.position);
  const auto down_to = [&](Level level) {
    return std::ranges::find_if(splits, [&](const Split& split) { return split.level() <= level; });
  };
  const auto tree_over = [&](std::span<const Split> some) {
    return down_the_splits(at, some, led_by(ours.entry), at.blocks.whole());
  };

  const Route in_group = tree_over({down_to(Level::group), down_to(Level::network_switch)});
  const Route pause{in_group.rounds};
  const bool at_home = ours.sender < 0;
  const Route spread =
      then(then(at_home ? in_group : pause, cross_groups(at, crossings, ours, crossing_tree(at.task, forest))),
           at_home ? pause : in_group);
  return then(spread, tree_over({down_to(Level::network_switch), splits.end()}));
}

Cost llf_cost(const Scenario& scenario, const Pricing& pricing, bool forest) {
  const Nesting nesting(pinning(scenario, all_levels));
  const Census& groups = nesting.lineup().census(Level::group);
  Cost cost;
  for (const Stage& stage : nesting.stages())
    if (stage.level < Level::machine)
      cost += (stage.level == Level::group && groups.domains > 1 ? 2 : 1) *
              knomial_round(scenario, pricing, nesting, stage, scenario.bytes());
  const int senders =
      size_of(nesting.domains(Level::network_switch)
                  .touching(nesting.domains(Level::group).holding(nesting.position_of(scenario.call.root))));
  const int served = (groups.domains + senders - 2) / senders;
  const Stage crossing{Level::machine, served + 1, scenario.size(), groups.largest, groups.smallest};
  Volley all = nesting.fan_out({Level::machine, groups.domains, scenario.size(), groups.largest, groups.smallest},
                               scenario.bytes());
  all.sends = 1;
  all.shared[node_uplinks] = all.shared[switch_uplinks] = all.shared[switch_pair] = 0;
  all.shared[group_uplinks] =
      std::min<double>(all.shared[group_uplinks], forest ? senders * (rounds_for(served + 1, 2)) : groups.domains);
  return groups.domains == 1
             ? cost
             : cost +
                   slower(crossing_tree(scenario, forest).cost(scenario, pricing, nesting, crossing, scenario.bytes()),
                          pricing.round(all));
}

Entries llf_variant(std::string_view name, std::string_view summary, bool forest) {
  return serving(
      {Collective::bcast, Collective::multicast},
      {.name = name,
       .summary = summary,
       .source = "Dorier et al. 2016",
       .rounds = forest ? "those of glf within groups, the switches' twice, + up to ⌈log_k g⌉"
                        : "those of glf within groups, the switches' twice, + 1",
       .bytes = "n (g − 1) between g groups in all",
       .parameters = {Parameter::radix},
       .cost = [=](const Scenario& scenario, const Pricing& pricing) { return llf_cost(scenario, pricing, forest); },
       .emit = following([=](const Bearings& at) { return llf_route(at, forest); }, all_levels)});
}

}  // namespace

Entries llf_entries() {
  return llf_variant(
             "llf",
             "Local links first: the switches of the root's group each serve the groups that they are linked to.",
             false) +
         llf_variant("forest", "LLF, with a tree in place of each switch's sequence of sends to other groups.", true);
}

}  // namespace topocoll
