#include "topology/seating.hpp"

#include <algorithm>
#include <array>

#include <sched.h>

namespace topocoll {
namespace {

std::vector<Graph::Id> cores_in(const CpuBinding& binding, std::span<const Graph::Id> core_of_cpu) {
  std::vector<Graph::Id> cores;
  for (const int cpu : binding)
    if (cpu < std::ssize(core_of_cpu) && core_of_cpu[cpu] != Graph::none) cores.push_back(core_of_cpu[cpu]);
  return cores;
}

}  // namespace

CpuBinding own_binding() {
  std::array<cpu_set_t, 16> mask{};  // one cpu_set_t is too small for the largest nodes
  CpuBinding cpus;
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE * std::ssize(mask); ++cpu)
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  return cpus;
}

std::vector<Seat> seat_ranks(const HwlocNode& hardware, std::span<const CpuBinding> bindings) {
  Graph graph;
  const std::vector<Graph::Id> core_of_cpu = hardware.add_to(graph, Graph::root);
  const std::vector<Graph::Id> all_cores = graph.below(Graph::root, Graph::Kind::core);

  std::vector<Seat> seats;
  for (const CpuBinding& binding : bindings) {
    std::vector<Graph::Id> cores = cores_in(binding, core_of_cpu);
    if (cores.empty()) cores = all_cores;
    // Shared numbers count up from 0, and those that a rank has to itself count down from the top.
    const auto number_at = [&](Graph::Kind level) {
      const auto holder = [&](Graph::Id core) { return graph.enclosing(core, level); };
      const bool stays_inside = std::ranges::adjacent_find(cores, std::not_equal_to<>(), holder) == cores.end();
      return static_cast<std::uint16_t>(stays_inside && !cores.empty() ? holder(cores.front()) + 1 : ~seats.size());
    };
    seats.push_back({number_at(Graph::Kind::cache), number_at(Graph::Kind::numa), number_at(Graph::Kind::package)});
  }
  return seats;
}

}  // namespace topocoll
