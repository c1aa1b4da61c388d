#pragma once

#include <span>
#include <string>
#include <vector>

#include "topology/discovery_options.hpp"
#include "topology/job_map.hpp"
#include "topology/network.hpp"
#include "topology/sources/node_clues.hpp"

namespace topocoll {

/// The network of a job, and how it was found.
struct ChosenNetwork {
  Network network;
  std::vector<Graph::Id> hosts;  ///< each of the job's nodes in it
  std::string source;
  std::string file;
  std::vector<PassedOver> passed_over;
};

/// Takes the most trusted source that places every node. What the user named must work, or this throws InputError.
ChosenNetwork choose_source(std::span<const NodeClues> nodes, const DiscoveryOptions& options,
                            const Surroundings& surroundings);

}  // namespace topocoll
