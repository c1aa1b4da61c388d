#pragma once

#include <optional>
#include <vector>

#include "transport/shm/segment.hpp"

namespace topocoll::shm {

/// A sender's private account of its cells. Fragments fill the first few in turn, which so stay in the caches and the
/// TLB. The others serve while those are all still being read.
class CellPool {
 public:
  CellPool(std::size_t cells, std::size_t hot_cells) : readers_(cells), hot_cells_(hot_cells) {}

  /// Whether the next fragment would go into a cell that is not known to be free.
  bool is_blocked(std::size_t bytes) const { return used_ + bytes > cell_bytes && readers_[next_hot_] > 0; }

  /// The fragment's offset in the pool, if there is room.
  std::optional<std::size_t> take(std::size_t bytes, int readers) {
    if (used_ + bytes > cell_bytes && !open_free_cell()) return std::nullopt;
    const std::size_t offset = current_ * cell_bytes + used_;
    used_ += (bytes + line_pair - 1) / line_pair * line_pair;
    readers_[current_] += readers;
    return offset;
  }

  /// One reader is done with the fragment at this offset.
  void release(std::size_t offset) { --readers_[offset / cell_bytes]; }

 private:
  bool open_free_cell() {
    for (std::size_t tried = 0; tried < readers_.size(); ++tried) {
      const std::size_t cell = tried < hot_cells_ ? (next_hot_ + tried) % hot_cells_ : tried;
      if (readers_[cell] > 0) continue;
      if (cell < hot_cells_) next_hot_ = (cell + 1) % hot_cells_;
      current_ = cell;
      used_ = 0;
      return true;
    }
    return false;
  }

  std::vector<int> readers_;
  std::size_t hot_cells_;
  std::size_t next_hot_ = 1;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace topocoll::shm
