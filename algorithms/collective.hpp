#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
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

constexpr bool is_one_of(Collective collective, std::initializer_list<Collective> kinds) {
  return std::find(kinds.begin(), kinds.end(), collective) != kinds.end();
}

constexpr bool reduces(Collective collective) {
  using enum Collective;
  return is_one_of(collective, {reduce, allreduce, reduce_scatter_block, reduce_scatter, scan, exscan});
}

constexpr bool has_root(Collective collective) {
  using enum Collective;
  return is_one_of(collective, {bcast, multicast, reduce, gather, gatherv, scatter, scatterv});
}

/// Such a call comes with a Layout.
constexpr bool has_varying_counts(Collective collective) {
  using enum Collective;
  return is_one_of(collective, {reduce_scatter, allgatherv, alltoallv, alltoallw, gatherv, scatterv});
}

/// Whether all ranks know the size of the call.
constexpr bool has_common_size(Collective collective) {
  using enum Collective;
  return !is_one_of(collective, {alltoallv, alltoallw, gatherv, scatterv});
}

/// Such a call treats every element alike; see `slab_bytes`.
constexpr bool runs_in_slabs(Collective collective) {
  using enum Collective;
  return is_one_of(collective, {bcast, multicast, reduce, allreduce, scan, exscan});
}

}  // namespace topocoll
