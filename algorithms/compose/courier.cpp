#include "algorithms/compose/courier.hpp"

#include <optional>

namespace topocoll {
namespace {

/// Extends `run` over `next`, if that continues it.
bool absorb(Slice& run, Slice next) {
  if (run.empty()) {
    run = next;
    return true;
  }
  if (!next.empty() && next != run.part(run.size, next.size)) return false;
  run.size += next.size;
  return true;
}

std::optional<Slice> as_one_slice(const Parcels& parcels) {
  Slice run;
  for (const Slice parcel : parcels)
    if (!absorb(run, parcel)) return std::nullopt;
  return run;
}

/// Scratch for parcels of these sizes, one behind the other.
template <class Items, class SizeOf>
Parcels crate_for(Builder& builder, const Items& items, SizeOf size_of) {
  std::size_t bytes = 0;
  for (const auto& item : items) bytes += std::invoke(size_of, item);
  Slice place = builder.scratch(bytes).part(0, 0);
  Parcels parcels;
  parcels.reserve(items.size());
  for (const auto& item : items) parcels.push_back(place = place.part(place.size, std::invoke(size_of, item)));
  return parcels;
}

}  // namespace

void Courier::send(int peer, const Parcels& parcels) {
  if (peer == rank_) {
    kept_ = parcels;
  } else if (const std::optional<Slice> whole = as_one_slice(parcels)) {
    builder_.send(peer, *whole);
  } else {
    const Parcels crate = crate_for(builder_, parcels, &Slice::size);
    copy_each(crate, parcels);
    send(peer, crate);
  }
}

void Courier::receive_into(int peer, const Parcels& targets) {
  if (peer == rank_) {
    copy_each(targets, kept_);
  } else if (const std::optional<Slice> whole = as_one_slice(targets)) {
    builder_.recv(peer, *whole);
  } else {
    const Parcels crate = crate_for(builder_, targets, &Slice::size);
    receive_into(peer, crate);
    copy_each(targets, crate);
  }
}

Parcels Courier::receive(int peer, std::span<const std::size_t> sizes) {
  if (peer == rank_) return kept_;
  Parcels crate = crate_for(builder_, sizes, std::identity{});
  receive_into(peer, crate);
  return crate;
}

void Courier::copy_each(const Parcels& targets, const Parcels& sources) {
  for (std::size_t next = 0; next < targets.size();) {
    Slice target;
    Slice source;
    for (; next < targets.size(); ++next) {
      Slice longer = target;
      if (!absorb(longer, targets[next]) || !absorb(source, sources[next])) break;
      target = longer;
    }
    builder_.copy(target, source);
  }
}

}  // namespace topocoll
