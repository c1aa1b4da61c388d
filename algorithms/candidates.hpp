#pragma once

#include <array>
#include <span>
#include <vector>

#include "algorithms/algorithm.hpp"

namespace topocoll {

/// The values of each parameter that are worth trying on one placement and size.
class UsualValues {
 public:
  UsualValues(const Placement& placement, const Call& call);

  /// There is at least one.
  std::span<const int> of(Parameter parameter) const { return values_[static_cast<std::size_t>(parameter)]; }
  /// Those of `levels` that the algorithm can make use of.
  std::span<const int> levels_for(const Algorithm& algorithm) const;
  /// Where a search starts.
  int first_guess(Parameter parameter) const;

 private:
  std::array<std::vector<int>, parameter_names.size()> values_;
};

/// Every combination of usual values that the algorithm admits, with those that `fixed` sets held. Never empty.
std::vector<Parameters> candidates(const Algorithm& algorithm, const Placement& placement, const Call& call,
                                   const Parameters& fixed = {});

}  // namespace topocoll
