#pragma once

#include <span>
#include <string_view>

#include "algorithms/algorithm.hpp"

namespace topocoll {

/// Every entry, by collective and then in the order of catalogue/files.inc, which also breaks ties in cost.
std::span<const Algorithm> catalogue();
std::span<const Algorithm> algorithms_for(Collective collective);
/// Null if the collective has no algorithm of that name.
const Algorithm* find_algorithm(Collective collective, std::string_view name);

}  // namespace topocoll
