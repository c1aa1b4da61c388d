#pragma once

#include <cstddef>
#include <cstring>

namespace topocoll {

/// How far ahead the loops over long buffers fetch. Another core's lines come too late for the hardware to foresee.
constexpr std::size_t prefetch_distance = 2048;

void copy_long(std::byte* to, const std::byte* from, std::size_t bytes);

/// From about 2 KiB on, memcpy uses string instructions, which at some alignments run five times slower on AMD Zen.
inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes > 2048)
    copy_long(to, from, bytes);
  else
    std::memcpy(to, from, bytes);
}

/// Writes past the caches, without first fetching the lines. A release store that follows covers the data.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace topocoll
