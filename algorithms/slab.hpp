#pragma once

#include <algorithm>

#include "algorithms/call.hpp"

namespace topocoll {

/// The part of the call that one schedule serves.
inline Call first_slab(Call call) {
  if (runs_in_slabs(call.collective))
    call.bytes = std::min(call.bytes, std::max(slab_bytes / call.element, std::size_t{1}) * call.element);
  return call;
}

}  // namespace topocoll
