#pragma once

#include <algorithm>
#include <span>

#include "algorithms/call.hpp"
#include "algorithms/schedule/slice.hpp"

namespace topocoll {

inline std::size_t end_of(Extent range) { return range.offset + range.size; }

inline Extent intersection(Extent a, Extent b) {
  const std::size_t first = std::max(a.offset, b.offset);
  return {first, std::max(first, std::min(end_of(a), end_of(b))) - first};
}

/// A range of bytes cut into consecutive parts, some of which may be empty.
class Cut {
 public:
  /// As evenly as whole units allow.
  Cut(Extent range, int parts, std::size_t unit) : range_(range), parts_(parts), unit_(unit) {}
  /// At these rising offsets, from 0 to the end. They must outlive the cut.
  Cut(std::span<const std::size_t> bounds, std::size_t unit)
      : range_{0, bounds.back()}, parts_(static_cast<int>(bounds.size()) - 1), unit_(unit), bounds_(bounds) {}

  int parts() const { return parts_; }
  std::size_t unit() const { return unit_; }
  Extent whole() const { return range_; }
  Extent operator[](int part) const { return run(part, part + 1); }
  Extent run(int first, int end) const { return {start(first), start(end) - start(first)}; }

  /// The same in a range that is turned to start with the part `origin`. The parts before that are numbered on from
  /// the last.
  Extent run_from(int origin, int first, int end) const {
    const auto turned = [&](int part) { return part < parts_ ? start(part) : range_.size + start(part - parts_); };
    return {turned(first) - start(origin), turned(end) - turned(first)};
  }

  /// The last part that starts at or before the offset.
  int part_at(std::size_t offset) const {
    int low = 0;
    for (int high = parts_; high - low > 1;) {
      const int middle = low + (high - low) / 2;
      (start(middle) <= offset ? low : high) = middle;
    }
    return low;
  }

  /// Calls `visitor(part, piece)` for each part that overlaps the range, in time that ignores the other parts.
  template <class Visitor>
  void for_each_piece(Extent range, Visitor visitor) const {
    for (range = intersection(range, range_); range.size > 0;) {
      const int part = part_at(range.offset);
      const Extent piece = intersection((*this)[part], range);
      visitor(part, piece);
      range = {end_of(piece), range.size - piece.size};
    }
  }

 private:
  std::size_t start(int part) const {
    if (!bounds_.empty()) return bounds_[part];
    const std::size_t units = range_.size / unit_;
    return range_.offset + (units / parts_ * part + units % parts_ * part / parts_) * unit_;
  }

  Extent range_;
  int parts_;
  std::size_t unit_;
  std::span<const std::size_t> bounds_;
};

/// The blocks of one buffer.
class Blocks {
 public:
  /// The slice, cut as evenly as whole units allow.
  Blocks(Slice whole, int count, std::size_t unit = 1)
      : buffer_(whole.buffer), even_({whole.offset, whole.size}, count, unit) {}
  /// Where a layout puts them.
  Blocks(Buffer buffer, std::span<const Extent> extents)
      : buffer_(buffer), even_({}, static_cast<int>(extents.size()), 1), extents_(extents) {}

  int count() const { return even_.parts(); }
  Slice operator[](int block) const { return in_buffer(extents_.empty() ? even_[block] : extents_[block]); }
  /// Several blocks of an even cut as one slice.
  Slice run(int first, int end) const { return in_buffer(even_.run(first, end)); }

 private:
  Slice in_buffer(Extent extent) const { return {buffer_, extent.offset, extent.size}; }

  Buffer buffer_;
  Cut even_;
  std::span<const Extent> extents_;
};

}  // namespace topocoll
