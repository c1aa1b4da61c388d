#pragma once

#include <vector>

#include "algorithms/algorithm.hpp"

namespace topocoll {

/// The values of a parameter that are worth trying on this placement and size. There is at least one.
std::vector<int> usual_values(Parameter parameter, const Placement& placement, const Call& call);

/// Every combination of usual values that the algorithm admits, with those that `fixed` sets held. Never empty.
std::vector<Parameters> candidates(const Algorithm& algorithm, const Placement& placement, const Call& call,
                                   const Parameters& fixed = {});

}  // namespace topocoll
