#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// A parent is busy with one segment for as many rounds as it has children, and latency adds several more.
int tree_window(const Scenario& scenario) { return or_else(scenario.parameters.window, 12); }

/// The root alone paces a broadcast, and it needs only to cover the latency of one hop.
int root_window(const Scenario& scenario) { return (tree_window(scenario) + 1) / 2; }

bool only_spreads(const Scenario& scenario) {
  return scenario.call.collective == Collective::bcast || scenario.call.collective == Collective::multicast;
}

}  // namespace

Route down_the_splits(const Bearings& at, std::span<const Split> splits, const LeaderOf& leader_of,
                      const std::function<Extent(Run)>& range_for) {
  // One round at a time, or the nearest children would take bandwidth from those with most still to do.
  Route route{.window = 1};
  for (const Split& split : splits) {
    const int round = route.rounds++;
    const std::optional<int> leader = leader_of(split.whole());
    if (leader == at.position) {
      for (int step = 1; step <= split.parts(); ++step) {
        const int part = (split.mine() + step) % split.parts();
        const std::optional<int> child = leader_of(split[part]);
        if (child && child != leader)
          route.send(round, at.rank_at(*child), range_for(split[part]), part - split.mine());
      }
    } else if (leader && leader_of(split[split.mine()]) == at.position) {
      route.receive(round, at.rank_at(*leader), range_for(split[split.mine()]));
    }
  }
  return route;
}

Route knomial_tree(const Bearings& at) {
  return down_the_splits(at, at.nesting.splits(at.position), led_by(at.root), at.blocks.whole());
}

Cost knomial_round(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, const Stage& stage,
                   double bytes) {
  Volley volley = nesting.fan_out(stage, bytes);
  volley.published = true;
  return as_needed(scenario, pricing, volley);
}

Cost knomial_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost;
  for (const Stage& stage : nesting.stages()) {
    Cost round = knomial_round(scenario, pricing, nesting, stage, scenario.bytes());
    // The messages of this round overtake those of the one before, with which they share a NIC.
    if (cost.busy[node_uplinks] > 0 && scenario.call.collective != Collective::reduce)
      round.delay(backlog(pricing, stage.level, scenario.bytes(), round));
    cost += round;
  }
  return cost;
}

Route pipelined_trees(const Bearings& at, const std::function<Route(int, Extent)>& tree_of) {
  Route route =
      pipelined(at.blocks.whole(), at.blocks.unit(), segment_count(at.task), tree_window(at.task),
                [&](int segment, Extent range) { return as_needed(at.task.call.collective, tree_of(segment, range)); });
  if (only_spreads(at.task) && at.task.parameters.segments > 1)
    route.window = at.position == at.root ? root_window(at.task) : 0;
  return route;
}

Cost pipelined_trees_cost(const Scenario& scenario, const Pricing& pricing, const Cost& segment, int shared_hops) {
  const int segments = segment_count(scenario);
  const bool spreads = only_spreads(scenario);
  const int window = spreads ? root_window(scenario) : tree_window(scenario);
  const bool leaves_the_node = segment.busy[node_uplinks] > 0;
  // A reduction's window covers two hops, and the segments of one bunch.
  Cost cost = pipelined(segment, segments, window, leaves_the_node && !spreads ? 0.5 : 1);
  if (!leaves_the_node) return cost;
  const Level farthest = scenario.placement.by_place().hierarchy().tiers().back().level;
  cost.delay(std::max(0, segments - window) * backlog(pricing, farthest, scenario.bytes() / segments, segment));
  // All leaves of a reduction are ready at once, so each hop takes in a part of a window before it passes anything on.
  constexpr double queued_part = 0.25;
  const int queued = spreads ? 0 : (std::min(segments, window) - 1) * std::max(shared_hops - 1, 0);
  cost.delay(queued_part * queued * segment.busy[node_uplinks]);
  return cost;
}

bool fan_in_fits_scratch(const Scenario& scenario) {
  const Parameters& parameters = scenario.parameters;
  const int children = std::max(parameters.radix, parameters.node_radix) - 1;
  const int segments = or_else(parameters.segments, 1);
  // A pipeline has a segment in each round of the tree at once.
  const int at_once = std::min(segments, rounds_for(scenario.size(), or_else(parameters.radix, 2)) + 1);
  return fits_scratch(scenario, scenario.bytes() / segments * at_once * children);
}

Route knomial_scatter(const Bearings& at) {
  return down_the_splits(at, at.nesting.splits(at.position), led_by(at.root),
                         [&](Run part) { return at.blocks.run(part.first, part.end); });
}

Cost knomial_scatter_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost;
  for (const Stage& stage : nesting.stages())
    cost += copied_only(scenario, pricing, nesting.fan_out(stage, bytes_of_blocks(scenario, stage.size) / stage.parts));
  return cost;
}

}  // namespace topocoll
