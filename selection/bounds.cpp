#include "selection/bounds.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// The part of the call's size that must enter or leave one of the domains, whichever the root.
double share_across(const Census& census, int ranks, Collective collective) {
  using enum Collective;
  if (census.domains == 1) return 0;
  const auto outside = [&](int inside) { return static_cast<double>(ranks - inside) / ranks; };
  if (collective == allreduce) return 2.0 * (census.domains - 1) / census.domains;
  if (runs_in_slabs(collective)) return 1;
  if (is_one_of(collective, {alltoall, alltoallv, alltoallw})) return census.largest * outside(census.largest);
  return outside(has_root(collective) ? census.largest : census.smallest);
}

double one_crossing(const Model& model, const Placement& placement) {
  const LevelModel& farthest = model[placement.by_place().hierarchy().tiers().back().level];
  return farthest.latency + 2 * farthest.overhead;
}

}  // namespace

double lower_bound_seconds(const Model& model, const Placement& placement, const Call& call) {
  const Lineup& lineup = placement.by_place();
  if (placement.size() == 1 || (call.bytes == 0 && call.collective != Collective::barrier)) return 0;
  const auto through = [&](const Census& census, double bandwidth) {
    return share_across(census, placement.size(), call.collective) * static_cast<double>(call.bytes) / bandwidth;
  };
  // A rank may use all its levels at once.
  double rank_bandwidth = 0;
  for (const Tier& tier : lineup.hierarchy().tiers()) rank_bandwidth += model[tier.level].rank_bandwidth;
  return one_crossing(model, placement) +
         std::max({through({.domains = placement.size()}, rank_bandwidth),
                   through(lineup.census(Level::node), model[Level::network_switch].shared_bandwidth),
                   through(lineup.census(Level::group), model[Level::machine].shared_bandwidth)});
}

std::optional<double> hardware_assisted_seconds(const Model& model, const Placement& placement, const Call& call) {
  const bool has_switches = placement.by_place().census(Level::node).domains > 1;
  if (!has_switches || !is_one_of(call.collective, {Collective::bcast, Collective::multicast})) return std::nullopt;
  const Level farthest = placement.by_place().hierarchy().tiers().back().level;
  return one_crossing(model, placement) + static_cast<double>(call.bytes) / model[farthest].flow_bandwidth;
}

}  // namespace topocoll
