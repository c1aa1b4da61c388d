#pragma once

#include <optional>
#include <vector>

#include "runtime/calls/call_buffer.hpp"

namespace topocoll {

/// `count` runs of `bytes` that start `pitch` apart, as one copy of a GPU can move them.
struct Band {
  std::byte* start;
  std::size_t bytes;
  std::size_t count = 1;
  std::size_t pitch = 0;

  std::byte* end() const { return displaced(start, static_cast<std::ptrdiff_t>((count - 1) * pitch + bytes)); }
};

/// Where a buffer's data lie in the program's memory.
struct Footprint {
  explicit Footprint(const CallBuffer& buffer);

  std::vector<Band> bands;
  bool covers_gaps = false;  ///< as it must for a datatype that we could not take apart
};

/// The first byte of a buffer's data in the program's memory, or null if it has none.
const std::byte* first_byte_of(const CallBuffer& buffer);

}  // namespace topocoll
