#pragma once

#include "runtime/reduction/kernels.hpp"

namespace topocoll {

/// For the elements that vectors do not help: long double, complex products, and pairs.
Kernel find_scalar_kernel(Operator op, ElementKind kind, std::size_t size);

}  // namespace topocoll
