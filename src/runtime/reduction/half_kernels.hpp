#pragma once

#include "runtime/reduction/kernels.hpp"

namespace topocoll {

/// For float16 and bfloat16.
Kernel find_half_kernel(Operator op, ElementKind kind);

}  // namespace topocoll
