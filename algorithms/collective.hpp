#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace topocoll {

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  reduce_scatter_block,
  reduce_scatter,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  gather,
  gatherv,
  scatter,
  scatterv,
  scan,
  exscan,
  multicast,
};

constexpr auto collective_names = std::to_array<std::string_view>(
    {"barrier", "bcast", "reduce", "allreduce", "reduce_scatter_block", "reduce_scatter", "allgather", "allgatherv",
     "alltoall", "alltoallv", "alltoallw", "gather", "gatherv", "scatter", "scatterv", "scan", "exscan", "multicast"});

constexpr std::string_view name_of(Collective collective) {
  return collective_names[static_cast<std::size_t>(collective)];
}

}  // namespace topocoll
