#pragma once

#include <span>
#include <vector>

#include "algorithms/compose/patterns.hpp"

namespace topocoll {

/// One round of recursive doubling for any sizes: each domain in a split hears from one domain of every other part.
class Doubling {
 public:
  /// The domains must not straddle the parts.
  Doubling(const Split& split, Domains domains, int position);

  /// The domain of that part which tells this position's domain what the part knows.
  Run informant(int part) const;
  /// The domains that this position's domain tells, from the next part on, so that none is everyone's first.
  std::vector<Run> listeners() const;
  /// Those of them in one other part.
  std::vector<Run> listeners_in(int part) const;

 private:
  const Split& split_;
  Domains domains_;
  int index_;  // of this position's domain, within its part
};

/// Completes an allreduce between domains, in each of which the ranks share its sum evenly. `mine` is this rank's share
/// of that; the same share of the total goes to the output. The splits are those above the domains.
void sum_by_doubling(Builder& builder, const Bearings& at, std::span<const Split> splits, Domains domains, Slice mine);

/// A round among domains of `members` ranks, each rank with `bytes` to tell.
Volley doubling_volley(const Nesting& nesting, const Stage& stage, int members, double bytes);

}  // namespace topocoll
