#pragma once

#include <array>

#include "algorithms/verification/execution.hpp"
#include "topology/place.hpp"

namespace topocoll {

/// A send to several ranks counts once for each.
struct MessageCount {
  std::size_t messages = 0;
  std::size_t bytes = 0;

  void add(std::size_t message_bytes) {
    ++messages;
    bytes += message_bytes;
  }
};

/// What the schedules of one call do in all.
struct Traffic {
  /// The longest chain of messages, when each rank runs its rounds one after another.
  int rounds = 0;
  MessageCount total;
  /// By the nearest level that the two ends share.
  std::array<MessageCount, level_count> by_level{};

  // Each of these is the most on any one rank.
  MessageCount sent;
  MessageCount received;
  std::size_t copied_bytes = 0;
  std::size_t reduced_bytes = 0;
  std::size_t scratch_bytes = 0;
  std::size_t steps = 0;

  const MessageCount& at(Level level) const { return by_level[static_cast<std::size_t>(level)]; }
  const MessageCount& between_groups() const { return at(Level::machine); }
};

Traffic count_traffic(const Execution& execution, std::span<const Place> places);

/// For each step, by Execution::number_of, the round in which it ends. The first messages end in round 1.
std::vector<int> effective_rounds(const Execution& execution);

}  // namespace topocoll
