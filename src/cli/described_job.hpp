#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "topology/discovery_options.hpp"
#include "topology/job_map.hpp"

namespace topocoll::cli {

/// A placement as the command line describes it. Zero and empty are unset, and lists repeat.
struct JobDescription {
  int ranks = 0;
  int nodes = 0;
  int groups = 0;
  std::vector<int> ranks_per_node;
  std::vector<int> nodes_per_group;
  std::string topology;
  std::string hosts;

  /// For all but `ranks`, which subcommands read in their own ways.
  std::vector<Option> options();
  bool places_ranks() const;
};

/// Consecutive ranks fill each node. Throws InputError.
JobMap described_job(const JobDescription& description);
/// The pretended hosts, or else a rank on each host of the topology file, or else an example.
JobMap job_from_settings(const DiscoveryOptions& discovery);

std::vector<Place> places_in(const JobMap& job);

}  // namespace topocoll::cli
