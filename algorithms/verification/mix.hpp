#pragma once

#include <cstdint>

namespace topocoll {

/// A hash of an ordered pair that is the same on every machine, so that a seed names one test everywhere.
constexpr std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const auto stir = [](std::uint64_t bits) { return (bits ^ (bits >> 31)) * golden_ratio; };
  const std::uint64_t bits = stir(stir(stir(stir(first + golden_ratio)) + second));
  return bits ^ (bits >> 32);
}

}  // namespace topocoll
