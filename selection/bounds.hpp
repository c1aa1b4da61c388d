#pragma once

#include <optional>

#include "algorithms/call.hpp"
#include "algorithms/placement.hpp"
#include "selection/model.hpp"

namespace topocoll {

/// Seconds that no algorithm can beat on the model: the fastest crossing of the farthest level, plus the bytes that
/// must pass through the narrowest of a rank, a NIC and a group's uplinks. It is loose for short messages.
double lower_bound_seconds(const Model& model, const Placement& placement, const Call& call);

/// For a broadcast or a multicast, the seconds that switches would take if they replicated the message: one path's
/// latency, and one copy on each link.
std::optional<double> hardware_assisted_seconds(const Model& model, const Placement& placement, const Call& call);

}  // namespace topocoll
