#pragma once

#include <array>
#include <cstddef>

namespace topocoll::shm {

/// Copies fragments into cells. If the cell's last reader shares a cache with us, ordinary stores are best. If not,
/// they must first recall each line, and streaming ones are nearly twice as fast. Unbound ranks and virtual machines
/// move between the two cases, so the writer times both kinds as it goes.
class CellWriter {
 public:
  void write(std::byte* cell, const std::byte* data, std::size_t bytes);

 private:
  std::array<double, 2> seconds_per_byte_{};  // cached, streaming
  unsigned writes_ = 0;
};

}  // namespace topocoll::shm
