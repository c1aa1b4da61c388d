#pragma once

#include <cstddef>

#include "transport/copy.hpp"

namespace topocoll {

/// target = left op right, element by element. The target is identical to an operand or apart from both.
using Kernel = void (*)(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes);

/// Transports cut messages at multiples of this, so an element can be reduced on arrival if its size divides it.
constexpr std::size_t fragment_granule = 32;

/// Where a message's bytes go: copied to the target, or reduced into it with a local operand.
struct Delivery {
  std::byte* target = nullptr;
  Kernel kernel = nullptr;
  const std::byte* operand = nullptr;
  bool operand_is_left = false;
  bool streams = false;  ///< a copy goes past the caches

  void operator()(std::size_t offset, const std::byte* arrived, std::size_t bytes) const {
    if (!kernel)
      (streams ? stream_bytes : copy_bytes)(target + offset, arrived, bytes);
    else if (operand_is_left)
      kernel(target + offset, operand + offset, arrived, bytes);
    else
      kernel(target + offset, arrived, operand + offset, bytes);
  }
};

}  // namespace topocoll
