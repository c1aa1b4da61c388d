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

  /// Whether readers are so far away that a streamed copy is cheaper than their reading our cache. Now and then the
  /// answer is yes regardless, so that the timings stay fresh.
  bool has_distant_readers(std::size_t fragment_bytes);

 private:
  struct Record {
    std::array<double, 2> seconds_per_byte{};  // cached, streaming
    unsigned writes = 0;
    unsigned questions = 0;

    bool streaming_is_faster() const;
  };

  Record& record_for(std::size_t bytes);

  /// By the size's bit width, since streaming has a fixed cost.
  std::array<Record, 4> records_;
};

}  // namespace topocoll::shm
