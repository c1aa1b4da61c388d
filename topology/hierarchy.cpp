#include "topology/hierarchy.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace topocoll {

int Tier::domain_at(int position) const {
  return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), position) - starts.begin()) - 1;
}

Hierarchy::Hierarchy(std::span<const Place> place_of_rank, Order order)
    : ranks_(place_of_rank.size()), positions_(place_of_rank.size()) {
  std::iota(ranks_.begin(), ranks_.end(), 0);
  if (order == Order::by_place) {
    const auto key = [&](int rank) {
      const Place& p = place_of_rank[rank];
      return std::tie(p.group, p.network_switch, p.node, p.package, p.numa, p.cache);
    };
    std::stable_sort(ranks_.begin(), ranks_.end(), [&](int a, int b) { return key(a) < key(b); });
  }
  in_rank_order_ = std::is_sorted(ranks_.begin(), ranks_.end());
  for (int position = 0; position < size(); ++position) positions_[ranks_[position]] = position;

  int finer_domains = size();
  for (std::size_t index = 0; index < level_count; ++index) {
    Tier tier{static_cast<Level>(index), {0}};
    for (int position = 1; position < size(); ++position)
      if (shared_level(place_of_rank[ranks_[position - 1]], place_of_rank[ranks_[position]]) > tier.level)
        tier.starts.push_back(position);
    tier.starts.push_back(size());
    if (tier.domains() == finer_domains) continue;
    finer_domains = tier.domains();
    tiers_.push_back(std::move(tier));
  }
}

}  // namespace topocoll
