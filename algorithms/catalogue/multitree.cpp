#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// The member of a run whose turn it is, leaving out those in `skipped`. A prime stride puts turns far apart.
int taking_turns(Run run, Run skipped, int turn) {
  constexpr std::uint64_t stride = 2654435761;
  const int first_skipped = std::max(run.first, skipped.first);
  const int gap = std::max(0, std::min(run.end, skipped.end) - first_skipped);
  const int member = run.first + static_cast<int>(turn * stride % (size_of(run) - gap));
  return member < first_skipped ? member : member + gap;
}

bool lies_in(Run run, Run outer) { return outer.first <= run.first && run.end <= outer.end; }

/// The root's node only feeds the others, since that alone keeps its NIC busy. On one node, the root alone does.
Run feeders(const Bearings& at) {
  const Run node = at.nesting.domains(Level::node).holding(at.root);
  if (size_of(node) < at.task.size())
    for (const Split& split : at.nesting.splits(at.root))
      if (lies_in(split[split.mine()], node)) return split[split.mine()];
  return {at.root, at.root + 1};
}

/// Nodes take turns before their ranks do.
std::optional<int> leader_in_turn(Run run, Domains nodes, Run feeding, int turn) {
  if (lies_in(run, feeding)) return std::nullopt;
  const Run choice = nodes.touching(run);
  const Run node =
      nodes[taking_turns(choice, size_of(choice) > 1 && !feeding.empty() ? nodes.touching(feeding) : Run{}, turn)];
  return taking_turns({std::max(node.first, run.first), std::min(node.end, run.end)}, feeding, turn);
}

/// Whoever leads a split also leads its own part, so no rank gets a segment twice.
LeaderOf leaders_in_turn(const Bearings& at, std::span<const Split> splits, Run feeding, int turn) {
  const auto choose = [nodes = at.nesting.domains(Level::node), feeding, turn](Run run, std::span<const int> above) {
    const auto inside = std::ranges::find_if(above, [&](int leader) { return holds(run, leader); });
    return inside == above.end() ? leader_in_turn(run, nodes, feeding, turn) : *inside;
  };
  std::vector<int> above;
  for (const Split& split : splits)
    if (const std::optional<int> leader = choose(split.whole(), above)) above.push_back(*leader);
  return [choose, above = std::move(above)](Run run) { return choose(run, above); };
}

Route multitree_route(const Bearings& at) {
  const std::vector<Split> splits = at.nesting.splits(at.position);
  const Run feeding = at.task.call.collective == Collective::allreduce ? Run{} : feeders(at);
  const LeaderOf from_root = [&](Run run) {
    return lies_in(run, feeding) ? std::optional(led_by(at.root)(run)) : std::nullopt;
  };
  const auto route_of = [&](int segment, Extent range) {
    const LeaderOf in_turn = leaders_in_turn(at, splits, feeding, segment);
    const std::optional<int> top = feeding.empty() ? std::nullopt : in_turn({0, at.task.size()});
    Route feed{top ? 1 : 0};
    if (top && at.position == at.root) feed.send(0, at.rank_at(*top), range);
    if (top == at.position) feed.receive(0, at.task.call.root, range);
    return then(feed, down_the_splits(at, splits, holds(feeding, at.position) ? from_root : in_turn, range));
  };
  return pipelined_trees(at, route_of);
}

/// A round's load, averaged over the segments: each rank, node and group leads only in its turns.
Volley averaged_over_turns(Volley volley, const Nesting& nesting, const Stage& stage, int segments) {
  const auto turns = [&](Level level) {
    const int members = nesting.lineup().census(level).largest;
    const double rivals = std::max(2.0, 1.0 * stage.size / members);
    // Turns never come out quite even.
    return std::min(1.0, 1.0 / rivals + 1.0 / segments);
  };
  volley.sends *= stage.level > Level::node ? turns(Level::node) : std::max(1.0 / stage.size, 1.0 / segments);
  volley.arrivals = 1.0 / stage.part - 1.0 / stage.size;
  // A leader's burst at one level holds up its turns at the others.
  constexpr double congestion = 1.2;
  for (std::size_t resource = 0; resource <= node_uplinks; ++resource) volley.shared[resource] *= congestion;
  volley.shared[node_uplinks] *= turns(Level::node);
  volley.shared[switch_uplinks] *= turns(Level::network_switch);
  volley.shared[group_uplinks] *= turns(Level::group);
  volley.shared[switch_pair] *= turns(Level::network_switch);
  // The busiest pair is that of the largest group and the next, not of two such groups.
  const Census& groups = nesting.lineup().census(Level::group);
  volley.shared[group_pair] *= 0.5 * (1 + 1.0 * groups.second / groups.largest) * turns(Level::group);
  return volley;
}

Cost multitree_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const int segments = segment_count(scenario);
  const double bytes = scenario.bytes() / segments;
  const bool both_ways = scenario.call.collective == Collective::allreduce;
  Cost segment;
  Cost at_root;  // which takes no turns in its own node
  for (const Stage& stage : nesting.stages()) {
    Volley volley = nesting.fan_out(stage, bytes);
    volley.published = true;
    Cost round = as_needed(scenario, pricing, volley);
    if (stage.level <= Level::node && stage.size < scenario.size()) at_root += round;
    // Only the last segment's way adds to the time, and few of its hops are to a leader's last child.
    if (stage.level > Level::node && !both_ways) round = (1 - 0.45 * (segments - 1) / segments) * round;
    round.busy = as_needed(scenario, pricing, averaged_over_turns(volley, nesting, stage, segments)).busy;
    segment += round;
  }
  if (!both_ways && scenario.size() > 1) {
    const Cost feed = as_needed(scenario, pricing, nesting.fan_out(nesting.stage(scenario.size(), 2), bytes));
    auto busy = alongside(segment, at_root + feed).busy;
    // The root's group feeds the others, and takes its turns as well.
    busy[group_uplinks] = segment.busy[group_uplinks] + feed.busy[group_uplinks];
    (segment += feed).busy = busy;
  }
  // A node that leads gets much in one direction and then sends much in the other, so its two bursts do not add up.
  if (both_ways && segments > 1) segment.busy[node_uplinks] *= 0.75;
  return pipelined_trees_cost(scenario, pricing, segment, 1);
}

}  // namespace

Entries multitree_entries() {
  using enum Collective;
  Algorithm multitree{
      .name = "multitree",
      .summary = "Each segment has its own k-nomial tree, and all nodes and ranks take turns at leading.",
      .source = "This project",
      .rounds = "1 + ⌈log_k w⌉ for each level of width w, allreduce twice that, + s − 1",
      .bytes = "about n, through each NIC too; allreduce twice that",
      .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix, Parameter::segments,
                     Parameter::window},
      .follows = Following::nodes_at_least,
      .admits = fan_in_fits_scratch,
      .cost = multitree_cost,
      .emit = following(multitree_route)};
  const Entries in_order = serving({bcast, multicast, allreduce}, multitree);
  multitree.needs.commutative = true;
  return in_order + serving({reduce}, multitree);
}

}  // namespace topocoll
