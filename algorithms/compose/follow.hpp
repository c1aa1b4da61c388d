#pragma once

#include <vector>

#include "algorithms/compose/route.hpp"
#include "algorithms/schedule/builder.hpp"

namespace topocoll {

/// A slice that keeps the vector's bytes from `offset` on.
struct Keeping {
  std::size_t offset;
  Slice slice;
};

/// Where one rank's buffers keep a vector. Both lists rise by offset.
struct Storage {
  std::size_t bytes;
  std::vector<Keeping> sources;  ///< before the call
  std::vector<Keeping> sinks;    ///< after it
};

/// Emits the steps of a route. Bytes leave from wherever they are and arrive in their sink if they have one, so a
/// copy is made only where a message spans slices that lie apart.
void follow(Builder& builder, Route route, const Storage& storage);

}  // namespace topocoll
