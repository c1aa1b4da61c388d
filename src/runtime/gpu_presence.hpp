#pragma once

namespace topocoll {

/// Whether this process could come to hold GPU memory: it has loaded a GPU's runtime, or can reach a driver and so
/// load one later.
bool may_hold_gpu_memory();

}  // namespace topocoll
