#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace topocoll {

/// What two ranks can have in common, nearest first. All ranks share the machine.
enum class Level : std::uint8_t { cache, numa, package, node, network_switch, group, machine };
constexpr std::size_t level_count = 7;

/// Where a rank runs. Two ranks share a level when their numbers agree there and at every level above.
struct Place {
  int cache = 0;
  int numa = 0;
  int package = 0;
  int node = 0;
  int network_switch = 0;
  int group = 0;

  std::array<int, level_count> by_level() const { return {cache, numa, package, node, network_switch, group, 0}; }
  bool operator==(const Place&) const = default;
};

/// The nearest level that both places share.
inline Level shared_level(const Place& a, const Place& b) {
  const auto ours = a.by_level();
  const auto theirs = b.by_level();
  std::size_t level = level_count - 1;
  while (level > 0 && ours[level - 1] == theirs[level - 1]) --level;
  return static_cast<Level>(level);
}

}  // namespace topocoll
