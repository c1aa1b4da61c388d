#pragma once

#include <array>
#include <vector>

#include "cli/document/document.hpp"
#include "cli/replay/player.hpp"

namespace topocoll::cli {

/// A replay's times with one library.
struct Performance {
  double elapsed = 0;
  std::vector<double> seconds;  ///< by event: of all its calls, for the mean rank
  std::vector<double> began;    ///< by event, where they were timed alone
};

/// The host MPI's, and then topocoll's. The host's is empty if it was left out.
using Performances = std::array<Performance, 2>;

struct Direction {
  double gaps = 1;  ///< a factor
  int rounds = 3;
  bool isolated = false;
  bool without_host = false;
};

/// Collective.
Performances perform(Player& player, const Direction& direction);

/// With a row for each different call, or for each collective, size and number of ranks.
Document review_of(const Player& player, const Performances& performances, const Direction& direction, bool by_event);

}  // namespace topocoll::cli
