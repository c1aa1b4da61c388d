#pragma once

#include <cstddef>
#include <cstdint>

namespace topocoll {

/// MPI's predefined operators.
enum class Operator : std::uint8_t { sum, max, min, prod, land, lor, lxor, band, bor, bxor, maxloc, minloc };
constexpr std::size_t operator_count = 12;

}  // namespace topocoll
