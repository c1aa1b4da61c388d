#pragma once

#include <span>

#include "algorithms/compose/patterns.hpp"

namespace topocoll {

/// A range, cut among a run of positions in their order.
struct Sharing {
  Run owners;
  Cut cut;

  static Sharing evenly(Extent range, Run owners, std::size_t unit) {
    return {owners, Cut(range, size_of(owners), unit)};
  }
  Extent share_of(int position) const { return cut[position - owners.first]; }
};

/// The allgather in which, after each split, every part has the whole range, shared evenly among all its ranks. It
/// starts from the sharing `start` of the first split's ranks. Unequal parts need no special case: a share simply goes
/// to each rank whose new share overlaps it.
Route exchange_down(const Bearings& at, std::span<const Split> splits, Extent range, Sharing start);

/// The cost of that exchange through the stages, as the collective needs it.
Cost exchange_cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting,
                   std::span<const Stage> stages, double bytes);

}  // namespace topocoll
