#pragma once

#include <vector>

#include "topology/place.hpp"

namespace topocoll {

/// Consecutive ranks fill equal nodes, and those equal groups. The last of each takes what is left.
std::vector<Place> regular_placement(int ranks, int ranks_per_node, int nodes_per_group);

/// Domains of unequal size at every level. The seed also picks their usual sizes, and whether the ranks come in order
/// of place, node by node in a random order of nodes, round-robin over the nodes, or wholly at random.
std::vector<Place> ragged_placement(int ranks, unsigned seed);

}  // namespace topocoll
