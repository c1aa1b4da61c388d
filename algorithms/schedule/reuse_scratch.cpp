#include <algorithm>
#include <map>
#include <utility>

#include <boost/icl/interval_set.hpp>

#include "algorithms/schedule/draft.hpp"

namespace topocoll {
namespace {

/// Reuse makes a receive wait for earlier readers, so it only starts beyond this size.
constexpr std::size_t unshared_scratch_bytes = std::size_t{8} << 20;

/// Hands out room like a ring buffer, so that what is reused has been idle for as long as possible.
class ScratchArena {
 public:
  /// Finds room for the rounds from `first` to `last`. Requests come in order of `first`.
  std::size_t place(std::size_t bytes, int first, int last) {
    for (; !in_use_.empty() && in_use_.begin()->first < first; in_use_.erase(in_use_.begin()))
      idle_ += in_use_.begin()->second;
    const std::size_t start = size_ + bytes <= unshared_scratch_bytes ? size_ : find_room(bytes);
    next_ = start + bytes;
    size_ = std::max(size_, next_);
    idle_ -= in_use_.emplace(last, Room(start, next_))->second;
    return start;
  }

  std::size_t size() const { return size_; }

 private:
  using Room = boost::icl::right_open_interval<std::size_t>;

  std::size_t find_room(std::size_t bytes) const {
    for (const std::size_t from : {next_, std::size_t{0}})
      for (auto room = idle_.lower_bound(Room(from, from + 1)); room != idle_.end(); ++room)
        if (const std::size_t start = std::max(from, room->lower()); start + bytes <= room->upper()) return start;
    return !idle_.empty() && idle_.rbegin()->upper() == size_ ? idle_.rbegin()->lower() : size_;
  }

  std::multimap<int, Room> in_use_;  // by the last round that uses them
  boost::icl::interval_set<std::size_t, std::less, Room> idle_;
  std::size_t next_ = 0;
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
