#pragma once

#include <functional>

#include "algorithms/compose/blocks.hpp"
#include "algorithms/compose/nesting.hpp"
#include "algorithms/compose/route.hpp"

namespace topocoll {

/// A rank's bearings in a call that follows a route. The vector of an allgather or a reduce-scatter has the ranks'
/// blocks in order of position; other calls cut theirs evenly.
struct Bearings {
  const Task& task;
  const Nesting& nesting;
  int position;
  int root;  ///< its position
  Cut blocks;

  Team team() const { return nesting.team(task.rank); }
  int rank_at(int other) const { return nesting.rank_at(other); }
};

using RouteOf = std::function<Route(const Bearings&)>;
using Emit = std::function<void(Builder&, const Task&)>;

/// Emits the route as it is, on the buffers of the task's collective. `pinned` are parameters that it always has.
Emit following(RouteOf route_of, Parameters pinned = {});
/// Emits a broadcast's or an allgather's route as the collective needs it; see `as_needed`.
Emit spreading(RouteOf route_of, Parameters pinned = {});

/// Runs `emit` with the task's bearings.
void with_bearings(const Task& task, const std::function<void(const Bearings&)>& emit);

/// The route itself, or reversed for a reduce or a reduce-scatter, or reversed and then itself for an allreduce.
Route as_needed(Collective collective, Route route);
/// The cost of one round of such a route, likewise.
Cost as_needed(const Scenario& scenario, const Pricing& pricing, const Volley& volley);
/// The same for a round that carries finished results when it is reversed, and so reduces nothing.
Cost copied_only(const Scenario& scenario, const Pricing& pricing, const Volley& volley);

/// The copies that an allgather or a reduce-scatter needs besides: of its own block, and of all blocks if messages
/// span several that are not in rank order.
Cost block_copies(const Scenario& scenario, const Pricing& pricing, bool reorders);

/// The most bytes that so many neighbouring blocks hold.
double bytes_of_blocks(const Scenario& scenario, int count);

/// The segments that the parameters ask for, or a few less. MPIs change protocol at powers of two, and a choice also
/// serves calls up to an eighth shorter than it was made for. So a segment that is just short of one grows to it.
int segment_count(const Scenario& scenario);

/// Whether this many bytes, arriving at once to be reduced, keep scratch memory within a slab.
bool fits_scratch(const Scenario& scenario, double arriving_bytes);

inline Scenario pinning(const Scenario& scenario, const Parameters& pinned) {
  return {scenario.placement, scenario.call, scenario.parameters.with(pinned)};
}

/// The formula for an algorithm with those pinned parameters.
inline auto pinning(Cost (*cost)(const Scenario&, const Pricing&), Parameters pinned) {
  return [=](const Scenario& scenario, const Pricing& pricing) { return cost(pinning(scenario, pinned), pricing); };
}

inline int or_else(int parameter, int fallback) { return parameter == 0 ? fallback : parameter; }

constexpr Parameters all_levels{.levels = Levels::all};

/// Reduces along a balanced binary tree over the ranks, which no placement changes.
constexpr Parameters rank_order_halving{.levels = Levels::blind, .radix = 2, .node_radix = 2};

}  // namespace topocoll
