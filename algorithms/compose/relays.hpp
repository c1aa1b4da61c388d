#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "algorithms/compose/node_map.hpp"

// For broadcasts in which each segment has its own tree of the nodes. A node's ranks take turns at its NIC, and pass
// what they get to the others in batches.

namespace topocoll {

/// A node's edges in one segment's tree.
struct Relay {
  struct Edge {
    int round;  ///< the same at both ends
    int node;
  };
  std::optional<Edge> parent{};  ///< the root's node has none
  std::vector<Edge> children{};
};

struct RelayTiming {
  int trees;   ///< after so many segments, a node is likely to have the same part again
  int hop;     ///< the rounds that a message is given before it is passed on
  int rounds;  ///< above those of all edges
};

/// The task's segments, of which none is empty.
Cut segments_of(const Bearings& at);

/// The broadcast, given the edges of this rank's node for each segment.
Route relayed(const Bearings& at, const NodeMap& map, const RelayTiming& timing, std::span<const Relay> relays);

/// The segments in a batch.
int batch_length(const Scenario& scenario, int segments, int ranks_in_node);

}  // namespace topocoll
