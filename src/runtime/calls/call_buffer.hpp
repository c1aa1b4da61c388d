#pragma once

#include <span>
#include <vector>

#include "algorithms/call.hpp"
#include "runtime/datatypes/datatype.hpp"
#include "runtime/workspace.hpp"

namespace topocoll {

/// Elements in a user's buffer.
struct Elements {
  std::byte* address;
  std::size_t count;
  const Datatype* type;
  /// The bytes that the schedule sees. That is all of them, unless a program's counts disagree.
  std::size_t room = count * type->size;
  bool read_only = false;  ///< the schedule may write to it all the same, so it needs a copy

  std::size_t bytes() const { return count * type->size; }
  std::byte* data() const { return displaced(address, type->data_start); }
  bool is_direct() const { return type->is_contiguous(count) && room <= bytes() && !read_only; }
};

/// A call's input or output as a schedule sees it: the user's own memory where that is contiguous, or a packed copy.
class CallBuffer {
 public:
  void assign(std::byte* contiguous, std::size_t bytes) {
    data_ = contiguous;
    size_ = bytes;
    staged_ = false;
  }

  void clear() {
    assign(nullptr, 0);
    blocks_.clear();
    extents_.clear();
  }

  /// After `clear`, for a buffer that the schedule sees as one run of bytes.
  void assign(const Elements& all) {
    size_ = all.room;
    data_ = all.data();
    if (!all.is_direct()) [[unlikely]] {
      blocks_.push_back(all);
      stage();
    }
  }

  /// After `clear`: add to the blocks, and then call `lay_out` or `stage`.
  std::vector<Elements>& blocks() { return blocks_; }
  const std::vector<Elements>& blocks() const { return blocks_; }
  /// Gives each block an extent.
  void lay_out();
  /// Puts the blocks back to back in a copy.
  void stage();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::span<const Extent> extents() const { return extents_; }
  bool is_staged() const { return staged_; }

  /// For a staged buffer. Throw MpiError.
  void pack();
  void unpack();

  bool uses(MPI_Datatype type) const;
  void trim(std::size_t most_kept) { stage_.trim(most_kept); }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  bool staged_ = false;
  std::vector<Elements> blocks_;
  std::vector<Extent> extents_;
  Workspace stage_;
};

}  // namespace topocoll
