#pragma once

#include "algorithms/compose/patterns.hpp"

namespace topocoll {

/// A tree for any team, rooted at index 0.
struct Tree {
  Shape shape;
  int radix;

  /// The depth on a team of this size, which no smaller team exceeds.
  int rounds(int size) const;
  /// Some shapes send odd and even segments different ways.
  Route route(const Team& team, int segment, Extent range) const;
  /// Of one segment, on a team with a member in each part of the stage.
  Cost cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, const Stage& stage,
            double bytes) const;
};

}  // namespace topocoll
