#pragma once

#include <iterator>
#include <map>
#include <utility>

#include "algorithms/schedule/slice.hpp"

namespace topocoll {

/// A value for every byte of a rank's buffers, stored by runs.
template <class Value>
class SliceMap {
 public:
  /// Calls `visitor` with the value of each run in the slice, which it may change.
  template <class Visitor>
  void visit(Slice slice, Visitor visitor) {
    if (slice.empty()) return;
    const auto [first, end] = isolate(slice);
    for (auto run = first; run != end; ++run) visitor(run->second);
  }

  void assign(Slice slice, Value value) {
    if (slice.empty()) return;
    const auto [first, end] = isolate(slice);
    first->second = std::move(value);
    runs_.erase(std::next(first), end);
  }

  /// Whether any byte of the slice has a value other than the initial one.
  bool any(Slice slice) const {
    if (slice.empty() || runs_.empty()) return false;
    auto run = runs_.upper_bound({slice.buffer, slice.offset});
    if (run != runs_.begin()) --run;
    for (; run != runs_.end() && run->first < Address{slice.buffer, slice.end()}; ++run)
      if (run->second != Value{}) return true;
    return false;
  }

 private:
  using Address = std::pair<Buffer, std::size_t>;
  using Runs = std::map<Address, Value>;

  std::pair<typename Runs::iterator, typename Runs::iterator> isolate(Slice slice) {
    return {cut({slice.buffer, slice.offset}), cut({slice.buffer, slice.end()})};
  }

  typename Runs::iterator cut(Address at) {
    const auto next = runs_.upper_bound(at);
    if (next == runs_.begin()) return runs_.try_emplace(next, at);
    const auto holder = std::prev(next);
    return holder->first == at ? holder : runs_.try_emplace(next, at, holder->second);
  }

  Runs runs_;
};

}  // namespace topocoll
