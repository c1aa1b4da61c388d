#pragma once

#include <optional>
#include <vector>

#include "transport/shm/segment.hpp"

namespace topocoll::shm {

/// A sender's private account of its cells. Fragments fill the cells in turn, passing over those still being read.
class CellPool {
 public:
  explicit CellPool(std::size_t cells) : readers_(cells) {}

  /// Whether the next fragment would go into a cell that is not known to be free.
  bool is_blocked(std::size_t bytes) const { return used_ + bytes > cell_bytes && readers_[after(current_)] > 0; }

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
  std::size_t after(std::size_t cell) const { return cell + 1 == readers_.size() ? 0 : cell + 1; }

  bool open_free_cell() {
    std::size_t cell = current_;
    do {
      cell = after(cell);
    } while (readers_[cell] > 0 && cell != current_);
    if (readers_[cell] > 0) return false;
    current_ = cell;
    used_ = 0;
    return true;
  }

  std::vector<int> readers_;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace topocoll::shm
