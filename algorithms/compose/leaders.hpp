#pragma once

#include "algorithms/compose/nesting.hpp"

namespace topocoll {

/// The nesting in which each level is one split, whatever the radix.
inline Nesting whole_levels(const Scenario& scenario) {
  return Nesting({scenario.placement, scenario.call, {.levels = scenario.parameters.levels}});
}

/// The last position of a run leads it: in a scan, that is where the run's total ends up.
inline int last_of(Run run) { return run.end - 1; }

/// The last positions of the split's parts, for a position that is one of them.
inline Team last_of_each_part(const Nesting& nesting, const Split& split) {
  return {split.parts(), split.mine(), [&nesting, split](int part) { return nesting.rank_at(last_of(split[part])); }};
}

/// Those of its splits in which the position is the last of its part. They are the nearest ones.
inline std::span<const Split> splits_led_into(std::span<const Split> splits, int position) {
  while (!splits.empty() && last_of(splits.front()[splits.front().mine()]) != position) splits = splits.subspan(1);
  return splits;
}

/// The rounds in which one rank of each of the stage's parts sends to those 1, 2, ... radix − 1 parts ahead, then to
/// those radix times as far ahead, and so on.
inline Cost doubling_among_leaders(const Nesting& nesting, const Pricing& pricing, const Stage& stage, int radix,
                                   double bytes) {
  Cost cost;
  for (long distance = 1; distance < stage.parts; distance *= radix) {
    const int parts = static_cast<int>(std::min<long>(radix, (stage.parts + distance - 1) / distance));
    const int part = static_cast<int>(std::min<long>(distance * stage.part, stage.size - 1));
    const int size = static_cast<int>(std::min<long>(long{part} * parts, stage.size));
    Volley volley = nesting.exchange({stage.level, parts, size, part, part}, bytes).by_one_in(stage.part);
    volley.published = true;
    volley.reduced = true;
    cost += pricing.round(volley);
  }
  return cost;
}

}  // namespace topocoll
