#pragma once

#include "transport/device/driver.hpp"

namespace topocoll::gpu {

/// cudaGetLastError tells whether it failed.
void launch_reduction(Reduction reduction, const Operands& operands, StreamHandle stream);

}  // namespace topocoll::gpu
