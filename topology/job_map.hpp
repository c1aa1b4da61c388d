#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topology/global_link.hpp"
#include "topology/place.hpp"

namespace topocoll {

/// Where a rank runs within its node.
struct Seat {
  std::uint16_t cache = 0;
  std::uint16_t numa = 0;
  std::uint16_t package = 0;

  bool operator==(const Seat&) const = default;
};

/// The size of one cache of each level; 0 where there is none or it is unknown.
struct CacheSizes {
  std::size_t l2 = 0;
  std::size_t l3 = 0;
};

/// A source of the network that was not used.
struct PassedOver {
  std::string source;
  std::string reason;
};

/// What each rank keeps of the job: the place of every world rank.
/// Nodes, switches and groups are each numbered from 0 across the job, and caches, NUMA nodes and packages from 0
/// within their node, all in the order of their lowest ranks.
class JobMap {
 public:
  /// The same on every rank.
  struct Tables {
    std::vector<int> node_of_rank;
    std::vector<Seat> seat_of_rank;
    std::vector<int> switch_of_node;
    std::vector<int> group_of_switch;
    std::vector<GlobalLink> global_links;
  };

  /// For people to read. Filled on rank 0 only.
  struct Description {
    std::vector<std::string> hosts;     ///< by Place::node
    std::vector<std::string> switches;  ///< by Place::network_switch
    std::vector<std::string> groups;    ///< by Place::group
    std::string source;                 ///< the source that gave the network, as TOPOCOLL_TOPOLOGY_SOURCE spells it
    std::string file;                   ///< the file that this source read, if any
    std::vector<PassedOver> passed_over;
  };

  JobMap() = default;
  JobMap(Tables tables, Description description, CacheSizes caches)
      : tables_(std::move(tables)), description_(std::move(description)), caches_(caches) {}

  int size() const { return static_cast<int>(tables_.node_of_rank.size()); }
  int node_count() const { return static_cast<int>(tables_.switch_of_node.size()); }

  Place place_of(int world_rank) const {
    const Seat seat = tables_.seat_of_rank[world_rank];
    const int node = tables_.node_of_rank[world_rank];
    const int network_switch = tables_.switch_of_node[node];
    return {seat.cache, seat.numa, seat.package, node, network_switch, tables_.group_of_switch[network_switch]};
  }

  /// Empty where the cabling is unknown.
  std::span<const GlobalLink> global_links() const { return tables_.global_links; }
  const Description& description() const { return description_; }

  /// Of this rank's own node. Nodes can differ, so no choice that ranks must share may depend on these.
  std::size_t l2_bytes() const { return caches_.l2; }
  std::size_t l3_bytes() const { return caches_.l3; }

 private:
  Tables tables_;
  Description description_;
  CacheSizes caches_;
};

}  // namespace topocoll
