#pragma once

#include <algorithm>
#include <array>

#include "topology/place.hpp"

namespace topocoll {

/// The shared resources of the network, as indices of arrays by level.
constexpr auto node_uplinks = static_cast<std::size_t>(Level::network_switch);
constexpr auto switch_uplinks = static_cast<std::size_t>(Level::group);
constexpr auto group_uplinks = static_cast<std::size_t>(Level::machine);
/// Beyond those, the link from one switch to one other of its group, and from one group to one other.
constexpr std::size_t switch_pair = level_count;
constexpr std::size_t group_pair = level_count + 1;
constexpr std::size_t shared_count = level_count + 2;

/// The pair that a message of the level `group` or `machine` crosses.
constexpr std::size_t pair_at(Level level) { return level == Level::group ? switch_pair : group_pair; }

/// One round of messages of one size, as its busiest rank and its busiest links see it.
struct Volley {
  Level level = Level::machine;  ///< that the farthest messages cross
  double bytes = 0;              ///< of one message
  double sends = 0;              ///< by the busiest rank
  double arrivals = 0;           ///< at that same rank
  bool published = false;        ///< its sends are one step with the same data
  bool reduced = false;          ///< arrivals are reduced
  /// Messages through each shared resource: a node's memory, a NIC, a switch's uplinks, a group's, and a pair's link.
  std::array<double, shared_count> shared{};

  /// The same bytes in so many times the messages.
  Volley cut_into(double pieces) const;
  /// Only one in so many of the ranks takes part, which spares the shared resources.
  Volley by_one_in(double ranks) const;
};

/// The predicted time of some rounds, in seconds.
struct Cost {
  /// What the rounds of a pipeline compete for: the shared resources, and a rank's own time.
  enum Resource { rank_time = shared_count, resource_count };
  using Loads = std::array<double, resource_count>;

  static_assert(level_count == 7 && node_uplinks == 4);

  std::array<double, level_count> by_level{};  ///< local copies count towards the nearest
  Loads busy{};
  double longest_round = 0;

  double seconds() const {
    return (by_level[0] + by_level[1] + (by_level[2] + by_level[3])) + (by_level[4] + by_level[5] + by_level[6]);
  }
  /// Adds waiting, which counts towards the dearest level.
  void delay(double seconds);
  /// One after the other.
  Cost& operator+=(const Cost& next);
};

// A selector asks for these thousands of times, so they are written out for the processor to overlap.
inline double busiest_link(const Cost::Loads& busy) {
  return std::max(std::max(busy[node_uplinks], busy[switch_uplinks]),
                  std::max(std::max(busy[switch_pair], busy[group_pair]), busy[group_uplinks]));
}

inline double busiest_shared(const Cost::Loads& busy) {
  return std::max(std::max(std::max(busy[0], busy[1]), std::max(busy[2], busy[3])), busiest_link(busy));
}

inline Cost& Cost::operator+=(const Cost& next) {
  for (std::size_t level = 0; level < by_level.size(); ++level) by_level[level] += next.by_level[level];
  for (std::size_t resource = 0; resource < busy.size(); ++resource) busy[resource] += next.busy[resource];
  longest_round = std::max(longest_round, next.longest_round);
  return *this;
}

inline Cost operator+(Cost first, const Cost& next) { return first += next; }
Cost operator*(double times, Cost cost);
inline const Cost& slower(const Cost& a, const Cost& b) { return a.seconds() < b.seconds() ? b : a; }
/// Two paths through the same rounds, taken by different ranks.
Cost alongside(const Cost& a, const Cost& b);
/// Segments that follow one another through the rounds that one of them needs, `window` rounds at a time.
/// `bunching` is the part of those in flight that share a link.
Cost pipelined(const Cost& segment, int segments, int window, double bunching = 1);

/// What cost formulas ask of a machine's model. Formulas use + - * / alone, so that all CPUs agree.
class Pricing {
 public:
  virtual Cost round(const Volley& volley) const = 0;
  /// The same messages the other way, each on its own.
  virtual Cost round_back(const Volley& volley, bool reduced) const = 0;
  /// Sends of up to so many bytes end at once, so waiting for them holds nothing back.
  virtual double eager_limit(Level level) const = 0;
  virtual Cost copy(double bytes) const = 0;
  /// Of two local operands.
  virtual Cost reduction(double bytes) const = 0;

 protected:
  ~Pricing() = default;
};

/// No window holds eager sends back. This is the time by which each such round, of messages with so many bytes, runs
/// ahead of its links. The messages that pile up there slow the earlier ones, for which others are waiting.
double backlog(const Pricing& pricing, Level level, double bytes, const Cost& round);

}  // namespace topocoll
