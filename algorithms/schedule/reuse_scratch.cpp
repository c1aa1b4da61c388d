#include <algorithm>
#include <map>
#include <utility>

#include "algorithms/schedule/draft.hpp"

namespace topocoll {
namespace {

/// Reuse makes a receive wait for earlier readers, so it only starts beyond this size.
constexpr std::size_t unshared_scratch_bytes = std::size_t{8} << 20;

class ScratchArena {
 public:
  /// Finds room for the rounds from `first` to `last`. Requests come in order of `first`.
  std::size_t place(std::size_t bytes, int first, int last) {
    auto room = rooms_.end();
    if (size_ + bytes > unshared_scratch_bytes) {
      const auto in_use = rooms_.lower_bound(first);
      room = std::find_if(rooms_.begin(), in_use, [&](const auto& entry) { return entry.second.size >= bytes; });
      if (room == in_use) room = rooms_.end();
    }
    if (room == rooms_.end()) {
      rooms_.emplace(last, Slice{Buffer::scratch, size_, bytes});
      return std::exchange(size_, size_ + bytes);
    }
    const Slice reused = room->second;
    rooms_.erase(room);
    rooms_.emplace(last, reused);
    return reused.offset;
  }

  std::size_t size() const { return size_; }

 private:
  std::multimap<int, Slice> rooms_;  // by the last round that uses them
  std::size_t size_ = 0;
};

}  // namespace

void reuse_scratch(Draft& draft) {
  if (draft.scratch_bytes <= unshared_scratch_bytes) return;
  std::vector<std::size_t> starts = std::move(draft.scratch_starts);
  starts.push_back(draft.scratch_bytes);
  const auto for_each_use = [&](auto visitor) {
    for (Step& step : draft.steps)
      for (Slice* slice : step.slices())
        if (slice->buffer == Buffer::scratch && !slice->empty())
          visitor(*slice, std::upper_bound(starts.begin(), starts.end(), slice->offset) - starts.begin() - 1,
                  step.round);
  };

  std::vector<int> last_round(starts.size());
  for_each_use([&](Slice& /*slice*/, std::size_t piece, int round) { last_round[piece] = round; });

  ScratchArena arena;
  std::vector<std::optional<std::size_t>> moved_to(starts.size());
  for_each_use([&](Slice& slice, std::size_t piece, int round) {
    if (!moved_to[piece]) moved_to[piece] = arena.place(starts[piece + 1] - starts[piece], round, last_round[piece]);
    slice.offset = slice.offset - starts[piece] + *moved_to[piece];
  });
  draft.scratch_bytes = arena.size();
}

}  // namespace topocoll
