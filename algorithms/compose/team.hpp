#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace topocoll {

/// The ranks that run one algorithm together, numbered from 0, as one of them sees them.
class Team {
 public:
  Team(int size, int index, std::function<int(int)> rank_of)
      : size_(size), index_(index), rank_of_(std::move(rank_of)) {}

  int size() const { return size_; }
  int index() const { return index_; }
  int rank(int index) const { return rank_of_(index); }
  std::vector<int> ranks(int first, int end) const {
    std::vector<int> found;
    for (int index = first; index < end; ++index) found.push_back(rank(index));
    return found;
  }

  /// The index this far around the ring, for distances up to the size.
  int ahead(int distance) const { return (index_ + distance) % size_; }
  int behind(int distance) const { return (index_ - distance + size_) % size_; }
  /// The ranks of the neighbours in the ring.
  int next() const { return rank(ahead(1)); }
  int previous() const { return rank(behind(1)); }

  /// The same ring, counted from the member at `first`.
  Team rotated(int first) const {
    return {size_, behind(first), [all = *this, first](int index) { return all.rank((index + first) % all.size_); }};
  }

 private:
  int size_;
  int index_;
  std::function<int(int)> rank_of_;
};

constexpr int divided_up(int count, int parts) { return (count + parts - 1) / parts; }

/// ⌈log_radix count⌉.
constexpr int rounds_for(int count, int radix) {
  int rounds = 0;
  for (long reach = 1; reach < count; reach *= radix) ++rounds;
  return rounds;
}

/// The fewest parts that each of `depth` splits needs to get down to single units.
constexpr int parts_for(int units, int depth, int radix) {
  if (rounds_for(units, radix) < depth) return 1;
  if (depth == 1) return units;
  int parts = 2;
  while (rounds_for(units, parts) > depth) ++parts;
  return parts;
}

/// The distances of a circulant graph: 1, ..., ⌈size/radix²⌉, ⌈size/radix⌉, and the size itself.
inline std::vector<int> circulant_skips(int size, int radix) {
  std::vector<int> skips(rounds_for(size, radix) + 1, size);
  for (auto index = skips.size() - 1; index > 0; --index) skips[index - 1] = (skips[index] + radix - 1) / radix;
  return skips;
}

}  // namespace topocoll
