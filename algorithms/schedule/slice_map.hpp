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

  /// Calls `reader` with each run in the slice and its value.
  template <class Reader>
  void read(Slice slice, Reader reader) const {
    static const Value initial{};
    auto next = runs_.upper_bound({slice.buffer, slice.offset});
    const Value* value = next == runs_.begin() ? &initial : &std::prev(next)->second;
    for (; next != runs_.end() && next->first < Address{slice.buffer, slice.end()}; ++next) {
      const std::size_t bytes = next->first.second - slice.offset;
      reader(slice.part(0, bytes), *value);
      slice = slice.part(bytes, slice.size - bytes);
      value = &next->second;
    }
    if (!slice.empty()) reader(slice, *value);
  }

  /// Whether any byte of the slice has a value other than the initial one.
  bool any(Slice slice) const {
    bool found = false;
    if (!slice.empty()) read(slice, [&](Slice /*run*/, const Value& value) { found |= value != Value{}; });
    return found;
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
