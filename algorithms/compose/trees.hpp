#pragma once

#include <functional>
#include <optional>
#include <span>

#include "algorithms/compose/patterns.hpp"

namespace topocoll {

/// A run's leading position, or nothing to leave the run out.
using LeaderOf = std::function<std::optional<int>(Run)>;

/// The root leads every run that holds it, and the first position every other.
inline auto led_by(int root) {
  return [root](Run run) { return holds(run, root) ? root : run.first; };
}

/// One split a round: its leader sends the leader of each part the range for that part.
Route down_the_splits(const Bearings& at, std::span<const Split> splits, const LeaderOf& leader_of,
                      const std::function<Extent(Run)>& range_for);
inline Route down_the_splits(const Bearings& at, std::span<const Split> splits, const LeaderOf& leader_of,
                             Extent range) {
  return down_the_splits(at, splits, leader_of, [range](Run /*part*/) { return range; });
}

/// The k-nomial tree that spans the whole nesting from the root.
Route knomial_tree(const Bearings& at);
/// The cost of one of its rounds, and of all.
Cost knomial_round(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, const Stage& stage,
                   double bytes);
Cost knomial_cost(const Scenario& scenario, const Pricing& pricing);

/// Sends the task's segments down their trees one after another, or up, as the collective needs.
Route pipelined_trees(const Bearings& at, const std::function<Route(int segment, Extent range)>& tree_of);
/// `shared_hops` are the hops in a row on which neighbouring segments use the same link.
Cost pipelined_trees_cost(const Scenario& scenario, const Pricing& pricing, const Cost& segment, int shared_hops);

/// Whether a tree's arrivals of one round keep scratch memory within a slab.
bool fan_in_fits_scratch(const Scenario& scenario);

/// Each block from the root to its position, down the same tree.
Route knomial_scatter(const Bearings& at);
Cost knomial_scatter_cost(const Scenario& scenario, const Pricing& pricing);

}  // namespace topocoll
