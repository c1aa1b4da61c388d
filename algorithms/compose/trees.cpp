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
  for (const Stage& stage : nesting.stages())
    cost += knomial_round(scenario, pricing, nesting, stage, scenario.bytes());
  return cost;
}

Route pipelined_trees(const Bearings& at, const std::function<Route(int, Extent)>& tree_of) {
  Route route =
      pipelined(at.blocks.whole(), at.blocks.unit(), at.task.parameters.segments, tree_window(at.task),
                [&](int segment, Extent range) { return as_needed(at.task.call.collective, tree_of(segment, range)); });
  if (only_spreads(at.task) && at.task.parameters.segments > 1)
    route.window = at.position == at.root ? root_window(at.task) : 0;
  return route;
}

Cost pipelined_trees_cost(const Scenario& scenario, const Cost& segment, int shared_hops) {
  const int segments = or_else(scenario.parameters.segments, 1);
  if (only_spreads(scenario)) return pipelined(segment, segments, root_window(scenario));
  // All leaves of a reduction are ready at once, so each hop takes a whole window before it passes anything on.
  const int queued = (std::min(segments, tree_window(scenario)) - 1) * std::max(shared_hops - 1, 0);
  Cost cost = pipelined(segment, segments, tree_window(scenario));
  cost.delay(queued * segment.busy[node_uplinks]);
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
