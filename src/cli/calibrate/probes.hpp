#pragma once

#include "selection/calibration/fit.hpp"

namespace topocoll::cli {

/// Runs the experiments for this job through the runtime's own executor and transports, and shows its progress.
/// Collective over the world, and the same on all ranks.
Measurements measure_machine(bool with_core);

}  // namespace topocoll::cli
