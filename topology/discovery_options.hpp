#pragma once

#include <string>

namespace topocoll {

/// What the user said about the topology, as typed. Empty means unset.
struct DiscoveryOptions {
  std::string file;           ///< TOPOCOLL_TOPOLOGY
  std::string pretend_hosts;  ///< TOPOCOLL_PRETEND_HOSTS
  std::string source;         ///< TOPOCOLL_TOPOLOGY_SOURCE
  std::string group_level;    ///< TOPOCOLL_TOPOLOGY_GROUP
};

}  // namespace topocoll
