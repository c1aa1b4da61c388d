#pragma once

#include <memory>
#include <string>
#include <vector>

#include "topology/graph.hpp"
#include "topology/job_map.hpp"
#include "topology/sources/text.hpp"

struct hwloc_topology;

namespace topocoll {

/// One node as hwloc sees it.
class HwlocNode {
 public:
  enum class Detail {
    processors,  ///< all that placing ranks needs, and much quicker to find
    devices,     ///< GPUs and NICs too
  };

  /// The node that this process runs on, including the CPUs that it may not use. Obeys HWLOC_XMLFILE and
  /// HWLOC_SYNTHETIC. Throws InputError if hwloc fails.
  explicit HwlocNode(Detail detail);
  /// The node that `lstopo --of xml` described.
  explicit HwlocNode(const TextFile& xml);

  std::string host_name() const;
  CacheSizes cache_sizes() const;

  /// Hangs the node's packages, NUMA nodes, last-level caches, cores and devices below `node`.
  /// Returns the core of each CPU, by the operating system's number.
  std::vector<Graph::Id> add_to(Graph& graph, Graph::Id node) const;

 private:
  HwlocNode();
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

bool looks_like_hwloc_xml(const TextFile& file);

}  // namespace topocoll
