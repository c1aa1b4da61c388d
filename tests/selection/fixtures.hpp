#pragma once

#include <string>
#include <vector>

#include "algorithms/verification/prove.hpp"
#include "selection/selector.hpp"

namespace topocoll {

/// Groups of so many nodes, each node on a switch of its own.
inline std::vector<Place> dragonfly(const std::vector<int>& nodes_of_group, int ranks_per_node) {
  std::vector<Place> places;
  int node = 0;
  for (int group = 0; group < std::ssize(nodes_of_group); ++group)
    for (int member = 0; member < nodes_of_group[group]; ++member, ++node)
      places.insert(places.end(), ranks_per_node, {.node = node, .network_switch = node, .group = group});
  return places;
}

/// A call on doubles whose largest buffer has about this many bytes.
inline Problem problem_of(Collective collective, std::size_t bytes, const std::vector<Place>& places,
                          bool commutative = true) {
  const bool has_blocks = !runs_in_slabs(collective);
  const std::size_t count = std::max<std::size_t>(1, bytes / 8 / (has_blocks ? places.size() : 1));
  return make_problem({collective, count, 8, static_cast<int>(places.size()) / 3, commutative}, places);
}

/// The choice when a user asks for "NAME:PARAMETER=VALUE...".
inline Choice forced_choice(const std::string& request, const Placement& placement, const Call& call) {
  Policy policy;
  force_algorithms(policy, std::string(name_of(call.collective)) + "=" + request);
  return choose(policy, placement, call);
}

inline constexpr std::array route_collectives{Collective::bcast, Collective::reduce, Collective::allreduce,
                                              Collective::allgather, Collective::reduce_scatter_block};

}  // namespace topocoll
