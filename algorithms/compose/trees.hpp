#pragma once

#include <functional>

#include "algorithms/compose/patterns.hpp"

namespace topocoll {

/// Passes a range down the splits, one a round: the leader of each split sends it to the leader of each other part.
/// `leader_of` gives a run's leading position, or nothing to leave the run out.
Route down_the_splits(const Bearings& at, std::span<const Split> splits, Extent range,
                      const std::function<std::optional<int>(Run)>& leader_of);

/// The root leads every run that holds it, and the first position every other.
inline auto led_by(int root) {
  return [root](Run run) { return holds(run, root) ? root : run.first; };
}

}  // namespace topocoll
