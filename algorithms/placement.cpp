#include "algorithms/placement.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topocoll {
namespace {

int widest_domain(const Tier& outer, const Tier& inner) {
  int widest = 1;
  for (int domain = 0; domain < outer.domains(); ++domain)
    widest =
        std::max(widest, inner.domain_at(outer.starts[domain + 1] - 1) - inner.domain_at(outer.starts[domain]) + 1);
  return widest;
}

bool same_domains(const Hierarchy& a, const Hierarchy& b) {
  return std::ranges::equal(a.tiers(), b.tiers(), [](const Tier& ours, const Tier& theirs) {
    return ours.level == theirs.level && ours.domains() == theirs.domains();
  });
}

std::vector<Gateway> gateways_of(const Lineup& lineup, std::span<const Place> place_of_rank,
                                 std::span<const GlobalLink> links) {
  if (links.empty()) return {};
  const Tier* groups = lineup.tier(Level::group);
  std::map<int, int> domain_of_group;
  std::map<std::pair<int, int>, int> start_of_switch;
  for (int position = 0; position < lineup.hierarchy().size(); ++position) {
    const Place& place = place_of_rank[lineup.hierarchy().ranks()[position]];
    if (start_of_switch.try_emplace({place.group, place.network_switch}, position).second)
      domain_of_group.try_emplace(place.group, groups ? groups->domain_at(position) : position);
  }
  const auto start = [&](int group, int network_switch) {
    const auto found = start_of_switch.find({group, network_switch});
    return found == start_of_switch.end() ? Gateway::unoccupied : found->second;
  };

  std::vector<Gateway> gateways;
  for (const GlobalLink& link : links) {
    if (!domain_of_group.contains(link.group_a) || !domain_of_group.contains(link.group_b)) continue;
    const Gateway out{domain_of_group[link.group_a], domain_of_group[link.group_b], start(link.group_a, link.switch_a),
                      start(link.group_b, link.switch_b)};
    gateways.push_back(out);
    gateways.push_back({out.to_group, out.from_group, out.far_end, out.near_end});
  }
  std::sort(gateways.begin(), gateways.end());
  return gateways;
}

}  // namespace

Lineup::Lineup(Hierarchy hierarchy) : hierarchy_(std::move(hierarchy)) {
  for (const Tier& next : hierarchy_.tiers())
    for (auto level = static_cast<std::size_t>(next.level); level < level_count; ++level) ++tiers_up_to_[level];
  for (std::size_t level = 0; level < level_count; ++level) {
    Census& census = census_[level];
    const Tier* outer = tier(static_cast<Level>(level));
    census.domains = outer ? outer->domains() : hierarchy_.size();
    census.widest.fill(1);
    if (!outer) continue;
    census.smallest = hierarchy_.size();
    for (int domain = 0; domain < outer->domains(); ++domain) {
      const int size = outer->starts[domain + 1] - outer->starts[domain];
      census.second = std::max(census.second, std::min(census.largest, size));
      census.largest = std::max(census.largest, size);
      census.smallest = std::min(census.smallest, size);
    }
    for (std::size_t nearer = 0; nearer < level; ++nearer) {
      const Tier* inner = tier(static_cast<Level>(nearer));
      census.widest[nearer] = inner ? widest_domain(*outer, *inner) : census.largest;
    }
  }
}

Placement::Placement(std::span<const Place> place_of_rank, std::span<const GlobalLink> links)
    : by_place_(Hierarchy(place_of_rank)) {
  if (!by_place_.hierarchy().in_rank_order()) {
    Lineup runs(Hierarchy(place_of_rank, Hierarchy::Order::by_rank));
    if (same_domains(runs.hierarchy(), by_place_.hierarchy()))
      by_place_ = std::move(runs);
    else
      by_rank_ = std::move(runs);
  }
  gateways_ = gateways_of(by_place_, place_of_rank, links);
}

std::span<const Gateway> Placement::gateways_from(int group) const {
  return {std::ranges::lower_bound(gateways_, group, {}, &Gateway::from_group),
          std::ranges::upper_bound(gateways_, group, {}, &Gateway::from_group)};
}

}  // namespace topocoll
