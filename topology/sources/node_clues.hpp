#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "topology/group_level.hpp"
#include "topology/network.hpp"

// The sources in which each node knows its own place: Slingshot addresses, Slurm's variables and Cray xnames.
namespace topocoll {

/// The files and variables that a process finds around it. Tests make their own.
struct Surroundings {
  std::string root;  ///< stands before absolute paths
  std::function<const char*(const char*)> lookup = std::getenv;

  std::string variable(const char* name) const;
};

/// What one node knows of its place in the network. Whatever it lacks is empty.
struct NodeClues {
  std::string host;
  std::vector<std::uint32_t> slingshot_addresses;  ///< one for each NIC, rising
  std::string slurm_address;
  std::string slurm_pattern;
  std::string xname;
};

/// Reads only the node's own /sys and /etc, never a shared file system, and never fails.
NodeClues collect_clues(std::string host, const Surroundings& surroundings);

// Each of these returns a network that holds all the nodes, or throws an InputError that says why it cannot.
Network network_from_slingshot(std::span<const NodeClues> nodes, GroupLevel level);
Network network_from_slurm_variables(std::span<const NodeClues> nodes, GroupLevel level);
Network network_from_xnames(std::span<const NodeClues> nodes, GroupLevel level);

}  // namespace topocoll
