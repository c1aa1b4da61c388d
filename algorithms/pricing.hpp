#pragma once

#include <array>

#include "topology/place.hpp"

namespace topocoll {

/// The shared resources of the network, as indices of arrays by level.
constexpr auto node_uplinks = static_cast<std::size_t>(Level::network_switch);
constexpr auto switch_uplinks = static_cast<std::size_t>(Level::group);
constexpr auto group_uplinks = static_cast<std::size_t>(Level::machine);

/// One round of messages of one size, as its busiest rank and its busiest links see it.
struct Volley {
  Level level = Level::machine;  ///< that the farthest messages cross
  double bytes = 0;              ///< of one message
  double sends = 0;              ///< by the busiest rank
  double arrivals = 0;           ///< at that same rank
  bool published = false;        ///< its sends are one step with the same data
  bool reduced = false;          ///< arrivals are reduced
  /// Messages through each level's shared resource: a node's memory, a NIC, a switch's uplinks, a group's uplinks.
  std::array<double, level_count> shared{};
  double between_groups = 0;  ///< messages from one group to one other

  /// The same messages the other way, to be reduced.
  Volley reversed() const;
  /// The same bytes in so many times the messages.
  Volley cut_into(double pieces) const;
};

/// The predicted time of some rounds, in seconds.
struct Cost {
  /// What the rounds of a pipeline compete for: the shared resource of each level, and these.
  enum Resource { group_pair = level_count, rank_time, resource_count };

  std::array<double, level_count> by_level{};  ///< local copies count towards the nearest
  std::array<double, resource_count> busy{};
  double longest_round = 0;

  double seconds() const;
  /// Adds waiting, which counts towards the dearest level.
  void delay(double seconds);
  /// One after the other.
  Cost& operator+=(const Cost& next);
};

Cost operator+(Cost first, const Cost& next);
Cost operator*(double times, Cost cost);
const Cost& slower(const Cost& a, const Cost& b);
/// Two paths through the same rounds, taken by different ranks.
Cost alongside(const Cost& a, const Cost& b);
/// Segments that follow one another through the rounds that one of them needs, `window` rounds at a time.
Cost pipelined(const Cost& segment, int segments, int window);

/// What cost formulas ask of a machine's model. Formulas use + - * / alone, so that all CPUs agree.
class Pricing {
 public:
  virtual Cost round(const Volley& volley) const = 0;
  virtual Cost copy(double bytes) const = 0;
  /// Of two local operands.
  virtual Cost reduction(double bytes) const = 0;

 protected:
  ~Pricing() = default;
};

}  // namespace topocoll
