#pragma once

#include "algorithms/compose/leaders.hpp"

// Shared by scan and exscan.
namespace topocoll {

inline bool is_inclusive(const Scenario& scenario) { return scenario.call.collective == Collective::scan; }

/// A prefix is one of ranks, so even an operator that commutes may only group consecutive ones.
inline Scenario in_rank_order(Scenario scenario) {
  scenario.call.commutative = false;
  return scenario;
}

/// Leaves in `result` the reduction of the `own` of all earlier members, and of this one's too if `inclusive`. Where
/// that is nothing, `result` stays untouched. In round j a member tells the k − 1 at multiples of k^j ahead.
void prefix_by_doubling(Builder& builder, const Team& team, int radix, Slice own, Slice result, bool inclusive);

/// The segments of a scan's pipeline, none of them empty.
inline int segments_of(const Scenario& scenario) {
  const std::size_t elements = scenario.call.bytes / scenario.call.element;
  return static_cast<int>(std::clamp<std::size_t>(elements, 1, std::max(scenario.parameters.segments, 1)));
}

/// Two segments in flight hide the latency of one. More would share the links and all arrive late.
inline int window_of(const Scenario& scenario) { return scenario.parameters.window ? scenario.parameters.window : 2; }

}  // namespace topocoll
