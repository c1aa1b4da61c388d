#include "topology/hierarchy.hpp"

#include <algorithm>
#include <tuple>

namespace topocoll {
namespace {

// Sorting these, not ranks that point to places, keeps a million scattered ranks from missing the cache at every step.
struct PlacedRank {
  Place place;
  int rank = 0;
};

std::vector<PlacedRank> lined_up(std::span<const Place> place_of_rank, Hierarchy::Order order) {
  std::vector<PlacedRank> line(place_of_rank.size());
  for (int rank = 0; rank < std::ssize(line); ++rank) line[rank] = {place_of_rank[rank], rank};
  const auto key = [](const PlacedRank& entry) {
    const Place& p = entry.place;
    return std::tie(p.group, p.network_switch, p.node, p.package, p.numa, p.cache, entry.rank);
  };
  const auto precedes = [&](const PlacedRank& a, const PlacedRank& b) { return key(a) < key(b); };
  if (order == Hierarchy::Order::by_place && !std::is_sorted(line.begin(), line.end(), precedes))
    std::sort(line.begin(), line.end(), precedes);
  return line;
}

}  // namespace

int Tier::domain_at(int position) const {
  return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), position) - starts.begin()) - 1;
}

Hierarchy::Hierarchy(std::span<const Place> place_of_rank, Order order)
    : ranks_(place_of_rank.size()), positions_(place_of_rank.size()) {
  const std::vector<PlacedRank> line = lined_up(place_of_rank, order);
  std::vector<Level> shared_with_previous(line.size());
  for (int position = 0; position < size(); ++position) {
    ranks_[position] = line[position].rank;
    positions_[line[position].rank] = position;
    if (position > 0) shared_with_previous[position] = shared_level(line[position - 1].place, line[position].place);
  }
  in_rank_order_ = std::is_sorted(ranks_.begin(), ranks_.end());

  int finer_domains = size();
  for (std::size_t index = 0; index < level_count; ++index) {
    Tier tier{static_cast<Level>(index), {0}};
    for (int position = 1; position < size(); ++position)
      if (shared_with_previous[position] > tier.level) tier.starts.push_back(position);
    tier.starts.push_back(size());
    if (tier.domains() == finer_domains) continue;
    finer_domains = tier.domains();
    tier.starts.shrink_to_fit();
    tiers_.push_back(std::move(tier));
  }
}

}  // namespace topocoll
