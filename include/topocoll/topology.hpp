#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace topocoll {

/// What ranks can have in common, nearest first. Ranks that share one share all that follow.
enum class Locality : std::uint8_t { cache, numa, package, node, network_switch, group, machine };

/// Where the ranks of a communicator run. A domain is one cache, node, switch and so on. A rank outside the
/// communicator throws std::out_of_range.
class Topology {
 public:
  using Domains = std::array<int, static_cast<std::size_t>(Locality::machine) + 1>;

  explicit Topology(std::vector<Domains> by_rank) : by_rank_(std::move(by_rank)) {}

  /// Domains are numbered from 0, in the order of their lowest ranks.
  int domain_of(int rank, Locality level) const { return by_rank_.at(rank)[static_cast<std::size_t>(level)]; }
  int domain_count(Locality level) const;
  /// The ranks in the domain of `rank`, ascending.
  std::vector<int> ranks_near(int rank, Locality level) const;
  Locality nearest_shared(int rank, int other) const;

 private:
  std::vector<Domains> by_rank_;
};

}  // namespace topocoll
