#pragma once

#include <vector>

#include "topology/graph.hpp"

struct hwloc_topology;

namespace topocoll {

/// Copies what matters to collectives from hwloc's tree to below `node`. Returns the core of each CPU.
std::vector<Graph::Id> add_hwloc_parts(hwloc_topology* topology, Graph& graph, Graph::Id node);

}  // namespace topocoll
