#pragma once

#include <span>
#include <vector>

#include "topology/job_map.hpp"
#include "topology/sources/hwloc_node.hpp"

namespace topocoll {

/// The CPUs that a process may run on, by the operating system's numbers.
using CpuBinding = std::vector<int>;

/// The calling thread's; empty if unknown.
CpuBinding own_binding();

/// Seats the ranks of one node. Ranks share a cache, a NUMA node or a package only if they cannot leave it, so one that
/// is unbound, or bound across several, shares that level with nobody. An empty binding is the whole node.
std::vector<Seat> seat_ranks(const HwlocNode& hardware, std::span<const CpuBinding> bindings);

}  // namespace topocoll
