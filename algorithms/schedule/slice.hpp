#pragma once

#include <cstddef>
#include <cstdint>

namespace topocoll {

/// A broadcast has its data in `output` on every rank, the root included.
enum class Buffer : std::uint8_t { input, output, scratch };
constexpr std::size_t buffer_count = 3;

/// A range of bytes in one of a rank's buffers.
struct Slice {
  Buffer buffer = Buffer::input;
  std::size_t offset = 0;
  std::size_t size = 0;

  bool empty() const { return size == 0; }
  std::size_t end() const { return offset + size; }
  Slice part(std::size_t from, std::size_t bytes) const { return {buffer, offset + from, bytes}; }
  bool overlaps(const Slice& other) const {
    return buffer == other.buffer && !empty() && !other.empty() && offset < other.end() && other.offset < end();
  }
  bool operator==(const Slice&) const = default;
};

}  // namespace topocoll
