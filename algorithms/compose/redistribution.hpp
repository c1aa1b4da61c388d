#pragma once

#include <functional>
#include <optional>

#include "algorithms/compose/patterns.hpp"

namespace topocoll {

/// Each rank's block goes to the holders of the `chunks` that it overlaps. `held` is the chunk that this rank gets.
/// Equal blocks take one round. A block that spans many chunks is scattered down a tree, and a chunk that spans many
/// blocks is gathered up one, so no rank has more than O(log p) messages.
Route redistribute(const Bearings& at, const Cut& chunks, const std::function<int(int)>& holder_of,
                   std::optional<int> held);
Cost redistribution_cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, int holders);

}  // namespace topocoll
