#pragma once

#include <optional>

#include "runtime/reduction/kernels.hpp"

namespace topocoll {

/// An operator of the C++ API for which MPI has no name. It has a datatype of its own, and a user operator by which the
/// host MPI can apply it.
struct CompiledOperator {
  using WithState = void (*)(const void* state, std::byte* target, const std::byte* left, const std::byte* right,
                             std::size_t bytes);

  void operator()(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) const {
    if (kernel) return kernel(target, left, right, bytes);
    with_state(state, target, left, right, bytes);
  }

  Kernel kernel = nullptr;  ///< null for an operator with state
  WithState with_state = nullptr;
  const void* state = nullptr;
  bool commutes = false;
  std::optional<Operator> built_in{};  ///< as for a sum of float16
};

}  // namespace topocoll
