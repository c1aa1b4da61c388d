#pragma once

#include <vector>

#include "cli/replay/player.hpp"
#include "selection/rules.hpp"

namespace topocoll::cli {

/// The calls that one rule could serve: a collective and a power of two of sizes, on communicators of one shape.
struct WorkloadCell {
  Spread spread;
  std::size_t event;  ///< that takes most of their time
};

/// Those that take nearly all the workload's time, by shape, collective and size. Collective, and the same on all
/// ranks.
std::vector<WorkloadCell> slowest_cells(Player& player);

Placement placement_of_event(const Player& player, std::size_t event);

}  // namespace topocoll::cli
