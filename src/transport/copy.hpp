#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace topocoll {

/// How far ahead the loops over long buffers fetch. Another core's lines come too late for the hardware to foresee.
constexpr std::size_t prefetch_distance = 2048;

void copy_long(std::byte* to, const std::byte* from, std::size_t bytes);

/// From about 2 KiB on, memcpy uses string instructions. On AMD Zen these run five times slower where the target lies
/// just past the source within a page.
inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t past = (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from)) % 4096;
  if (bytes > 2048 && past > 0 && past < 64)
    copy_long(to, from, bytes);
  else
    std::memcpy(to, from, bytes);
}

/// Writes past the caches, without first fetching the lines. A release store that follows covers the data.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace topocoll
