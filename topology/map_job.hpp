#pragma once

#include <vector>

#include "topology/discovery_options.hpp"
#include "topology/job_map.hpp"
#include "topology/sources/node_clues.hpp"

namespace topocoll {

/// What the first rank of a node tells rank 0.
struct NodeReport {
  NodeClues clues;
  std::vector<int> ranks;   ///< world ranks
  std::vector<Seat> seats;  ///< of each of them
};

struct MappedJob {
  JobMap::Tables tables;
  JobMap::Description description;
};

/// Rank 0's part of discovery. The reports must hold each of the ranks 0 to p - 1 once. Throws InputError.
MappedJob map_job(std::vector<NodeReport> nodes, const DiscoveryOptions& options, const Surroundings& surroundings);

/// The job that has a rank for each name in the file of pretended hosts, with no need to start it.
MappedJob map_pretended_job(const DiscoveryOptions& options, const Surroundings& surroundings);

}  // namespace topocoll
