#pragma once

#include "algorithms/verification/problem.hpp"
#include "algorithms/verification/traffic.hpp"

namespace topocoll {

struct Proof {
  Traffic traffic;
  /// Equal for two calls whose outputs hold the same expressions, and so the same bits.
  std::uint64_t fingerprint = 0;
};

/// Proves that the finished schedules perform the call, however an executor orders their steps, or throws a Flaw.
Proof verify(const Problem& problem, Schedules schedules);

/// Proves the first stage of a two-stage algorithm free of flaws, and gives the counts that it leaves on each rank.
/// `counts_of_rank` says how many those are.
std::vector<std::vector<std::uint64_t>> gather_counts(const Problem& problem, Schedules schedules,
                                                      std::span<const std::size_t> counts_of_rank);

}  // namespace topocoll
