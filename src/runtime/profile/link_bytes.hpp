#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "topology/place.hpp"

namespace topocoll {

/// By the nearest level that sender and receiver share. All levels within a node count as one.
struct LinkBytes {
  static constexpr std::array<std::string_view, 4> names{"node", "switch", "group", "machine"};

  std::array<std::uint64_t, names.size()> bytes{};

  std::uint64_t& operator[](Level level) {
    return bytes[static_cast<std::size_t>(std::max(level, Level::node)) - static_cast<std::size_t>(Level::node)];
  }
  void add(const LinkBytes& other, std::uint64_t times = 1) {
    for (std::size_t level = 0; level < bytes.size(); ++level) bytes[level] += other.bytes[level] * times;
  }
};

}  // namespace topocoll
