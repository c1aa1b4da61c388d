#pragma once

#include <span>

#include "algorithms/schedule/schedule.hpp"
#include "selection/model.hpp"

namespace topocoll {

/// The seconds until the last rank is done, when the schedules of all ranks run on the model's machine, message by
/// message. Messages in flight share the links fairly, and their rates are revised at most once a `tick`.
double simulate(const Model& model, std::span<const Place> places, std::span<const Schedule> schedules, double tick);

}  // namespace topocoll
