#include "algorithms/compose/follow.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "algorithms/compose/blocks.hpp"

namespace topocoll {
namespace {

Extent range_of(const Keeping& keeping) { return {keeping.offset, keeping.slice.size}; }

/// Where ranges of the vector are. Neighbours that also lie together in a buffer are one run.
class Whereabouts {
 public:
  Whereabouts() = default;
  explicit Whereabouts(std::span<const Keeping> keepings) {
    for (const Keeping& keeping : keepings) put(range_of(keeping), keeping.slice);
  }

  /// The runs in the range, cut to it.
  std::vector<Keeping> within(Extent range) const {
    std::vector<Keeping> found;
    auto run = runs_.upper_bound(range.offset);
    if (run != runs_.begin()) --run;
    for (; run != runs_.end() && run->first < end_of(range); ++run)
      if (const Extent piece = intersection(range, {run->first, run->second.size}); piece.size > 0)
        found.push_back({piece.offset, run->second.part(piece.offset - run->first, piece.size)});
    return found;
  }

  /// The one slice that holds the whole range, if there is one.
  std::optional<Slice> find(Extent range) const {
    auto run = runs_.upper_bound(range.offset);
    if (run == runs_.begin()) return std::nullopt;
    --run;
    if (end_of(range) > run->first + run->second.size) return std::nullopt;
    return run->second.part(range.offset - run->first, range.size);
  }

  void forget(Extent range) {
    const auto first = cut(range.offset);
    runs_.erase(first, cut(end_of(range)));
  }

  void put(Extent range, Slice slice) {
    if (slice.empty()) return;
    forget(range);
    const auto run = runs_.emplace(range.offset, slice).first;
    merge_with_next(run);
    if (run != runs_.begin()) merge_with_next(std::prev(run));
  }

 private:
  using Runs = std::map<std::size_t, Slice>;

  /// Returns the first run at or after the offset, having cut the one that straddles it.
  Runs::iterator cut(std::size_t offset) {
    const auto next = runs_.lower_bound(offset);
    if (next == runs_.begin()) return next;
    auto& [start, slice] = *std::prev(next);
    const std::size_t kept = offset - start;
    if (slice.size <= kept) return next;
    const Slice rest = slice.part(kept, slice.size - kept);
    slice.size = kept;
    return runs_.emplace_hint(next, offset, rest);
  }

  void merge_with_next(Runs::iterator run) {
    const auto next = std::next(run);
    Slice& slice = run->second;
    if (next == runs_.end() || next->first != run->first + slice.size) return;
    if (next->second != slice.part(slice.size, next->second.size)) return;
    slice.size += next->second.size;
    runs_.erase(next);
  }

  Runs runs_;
};

/// The same slices, in a vector that is counted from `origin`.
std::vector<Keeping> rotated(const std::vector<Keeping>& keepings, std::size_t bytes, std::size_t origin) {
  if (origin == 0) return keepings;
  const Whereabouts all(keepings);
  std::vector<Keeping> turned = all.within({origin, bytes - origin});
  for (Keeping& keeping : turned) keeping.offset -= origin;
  for (const Keeping& keeping : all.within({0, origin}))
    turned.push_back({keeping.offset + bytes - origin, keeping.slice});
  return turned;
}

class Follower {
 public:
  Follower(Builder& builder, const Storage& storage, std::size_t origin)
      : builder_(builder),
        bytes_(storage.bytes),
        now_(rotated(storage.sources, bytes_, origin)),
        sinks_(rotated(storage.sinks, bytes_, origin)) {}

  /// The legs of one round, in the order of their moves.
  void emit(std::span<const Leg> legs) {
    for (auto leg = legs.begin(); leg != legs.end(); ++leg) {
      switch (leg->move) {
        case Move::send:
          readers_.push_back(leg->peer);
          if (const auto next = leg + 1; next != legs.end() && next->move == Move::send && next->range == leg->range)
            break;
          builder_.send(readers_, in_one_piece(leg->range));
          readers_.clear();
          break;
        case Move::hand_over:
          builder_.send(leg->peer, in_one_piece(leg->range));
          now_.forget(leg->range);
          break;
        case Move::receive: receive(*leg); break;
        case Move::fold: fold(*leg); break;
      }
    }
  }

  void fill_sinks() {
    for (const Keeping& piece : arrived_.within({0, bytes_})) now_.put(range_of(piece), piece.slice);
    for (const Keeping& sink : sinks_.within({0, bytes_})) collect(range_of(sink), sink.slice);
  }

 private:
  /// Where the range is written: its sink, or else its place in a scratch image of the vector.
  Slice home_of(Extent range) {
    if (const auto sink = sinks_.find(range)) return *sink;
    if (image_.empty()) image_ = builder_.scratch(bytes_);
    return image_.part(range.offset, range.size);
  }

  void collect(Extent range, Slice target) {
    for (const Keeping& piece : now_.within(range))
      builder_.copy(target.part(piece.offset - range.offset, piece.slice.size), piece.slice);
    now_.put(range, target);
  }

  Slice in_one_piece(Extent range) {
    if (const auto slice = now_.find(range)) return *slice;
    const Slice home = home_of(range);
    collect(range, home);
    return home;
  }

  void note_arrival(Extent range, Slice home) {
    now_.put(range, home);
    home == sinks_.find(range) ? arrived_.put(range, home) : arrived_.forget(range);
  }

  void receive(const Leg& leg) {
    const Slice home = home_of(leg.range);
    builder_.recv(leg.peer, home);
    note_arrival(leg.range, home);
  }

  void fold(const Leg& leg) {
    if (!now_.find(leg.range) && now_.within(leg.range).empty()) return receive(leg);
    const Slice mine = in_one_piece(leg.range);
    const Slice home = home_of(leg.range);
    if (leg.side < 0)
      builder_.reduce(home, from(leg.peer), mine);
    else
      builder_.reduce(home, mine, from(leg.peer));
    note_arrival(leg.range, home);
  }

  Builder& builder_;
  std::size_t bytes_;
  Whereabouts now_;
  Whereabouts sinks_;
  Whereabouts arrived_;  // in their sinks, where they stay even if a later message copies them elsewhere
  Slice image_;
  std::vector<int> readers_;
};

}  // namespace

void follow(Builder& builder, Route route, const Storage& storage) {
  std::ranges::stable_sort(route.legs, {}, [](const Leg& leg) { return std::pair(leg.round, leg.move); });
  Follower follower(builder, storage, route.origin);
  const int start = builder.round();
  std::vector<int> busy_rounds;
  std::size_t finished = 0;  // of those, so many have left the window
  for (auto first = route.legs.begin(); first != route.legs.end();) {
    const auto end = std::find_if(first, route.legs.end(), [&](const Leg& leg) { return leg.round != first->round; });
    builder.skip_to(start + first->round);
    busy_rounds.push_back(builder.round());
    if (route.window > 0) {
      const std::size_t waited_for = finished;
      while (busy_rounds[finished] + route.window <= builder.round()) ++finished;
      if (finished > waited_for) builder.after({start, busy_rounds[finished - 1] + 1});
    }
    follower.emit({first, end});
    first = end;
  }
  builder.skip_to(start + route.rounds);
  builder.after({});
  follower.fill_sinks();
}

}  // namespace topocoll
