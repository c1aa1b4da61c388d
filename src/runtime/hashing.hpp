#pragma once

#include <cstddef>
#include <cstdint>

namespace topocoll {

/// Multiplying by the golden ratio gathers all bits of a key in the top ones.
constexpr std::size_t top_bits(std::uint64_t key, int bits) { return key * 0x9e3779b97f4a7c15 >> (64 - bits); }

}  // namespace topocoll
