#pragma once

namespace topocoll {

/// Whether this process could come to hold GPU memory: it has loaded a GPU's runtime, or can reach a driver and so
/// load one later.
bool may_hold_gpu_memory();
/// The same for AMD's and Intel's GPUs, whose memory we cannot address.
bool may_hold_foreign_gpu_memory();
bool has_loaded_foreign_gpu_runtime();

}  // namespace topocoll
