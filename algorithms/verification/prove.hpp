#pragma once

#include "algorithms/algorithm.hpp"
#include "algorithms/verification/verifier.hpp"

namespace topocoll {

/// An algorithm set to work on a problem. The placement is that of the problem's places.
struct Attempt {
  const Algorithm& algorithm;
  Parameters parameters;
  const Placement& placement;
  const Problem& problem;
  Share reduces_on_arrival = Share::all;  ///< of the pairs of ranks
};

/// Of all ranks together, judged from one rank's draft; for two stages, from its number of blocks.
std::size_t estimated_steps(const Attempt& attempt);

/// The finished schedules of all ranks, as the runtime would build them. A first stage is proved and run on the way.
std::vector<Schedule> schedules_of(const Attempt& attempt);

/// Throws a Flaw if the schedules are wrong.
Proof prove(const Attempt& attempt);
/// The same in short, for a placement without known links.
Proof prove(const Algorithm& algorithm, const Parameters& parameters, const Problem& problem);

/// For an algorithm with reproducible parameters: with those, it gives the bits that the first such algorithm of its
/// collective gives when all ranks share a node.
void prove_reproducible(const Attempt& attempt);

}  // namespace topocoll
