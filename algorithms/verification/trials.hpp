#pragma once

#include "algorithms/verification/prove.hpp"

namespace topocoll {

/// Seeded proofs of one algorithm. Each draws a placement, parameters, a size, an element, a root, an operator, counts,
/// and which ranks work in place and reduce on arrival.
struct Trials {
  std::vector<int> ranks;
  unsigned first_seed = 1;
  int seeds = 1;                ///< for each rank count
  Parameters fixed{};           ///< in place of drawn ones
  std::vector<Place> places{};  ///< likewise; then `ranks` is their number
  /// A draw is made anew if its schedules would have more steps than this in all.
  std::size_t most_steps = 10'000'000;
};

struct Verdict {
  int proved = 0;
  int skipped = 0;  ///< trials in which no draw met the preconditions and the limit on steps
  /// The first flaw, what was tried, and how to try it again. Empty if there is none.
  std::string flaw{};
};

Verdict run_trials(const Algorithm& algorithm, const Trials& trials);

}  // namespace topocoll
