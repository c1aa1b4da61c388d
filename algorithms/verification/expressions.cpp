#include "algorithms/verification/expressions.hpp"

#include <utility>

#include "algorithms/verification/mix.hpp"

namespace topocoll {

Expressions::Expressions(int ranks) : ranks_(ranks) {
  for (int rank = 0; rank < ranks; ++rank) nodes_.push_back({-1, -1, {rank, rank + 1}, mix(0, rank)});
}

int Expressions::combine(int left, int right) {
  const std::uint64_t key = static_cast<std::uint64_t>(left) << 32 | static_cast<std::uint64_t>(right);
  const auto [entry, is_new] = by_operands_.try_emplace(key, static_cast<int>(nodes_.size()));
  if (is_new) {
    const Run low = ordered_ranks(left);
    const Run high = ordered_ranks(right);
    const bool in_order = !low.empty() && !high.empty() && low.end == high.first;
    nodes_.push_back(
        {left, right, in_order ? Run{low.first, high.end} : Run{}, mix(fingerprint(left), fingerprint(right))});
  }
  return entry->second;
}

std::vector<int> Expressions::operands(int expression) const {
  std::vector<int> found;
  std::vector<int> pending{expression};
  while (!pending.empty() && std::ssize(found) <= ranks_) {
    const int next = pending.back();
    pending.pop_back();
    if (next < ranks_) {
      found.push_back(next);
    } else {
      pending.push_back(nodes_[next].right);
      pending.push_back(nodes_[next].left);
    }
  }
  return found;
}

}  // namespace topocoll
