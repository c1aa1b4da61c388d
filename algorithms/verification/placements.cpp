#include "algorithms/verification/placements.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "algorithms/verification/mix.hpp"

namespace topocoll {
namespace {

constexpr std::array levels_outwards{&Place::cache, &Place::numa,           &Place::package,
                                     &Place::node,  &Place::network_switch, &Place::group};

/// Sorts the places by a key of each place and its rank.
template <class Key>
void reorder(std::vector<Place>& places, Key key_of) {
  std::vector<std::pair<std::uint64_t, int>> keyed;
  keyed.reserve(places.size());
  for (int rank = 0; rank < std::ssize(places); ++rank) keyed.emplace_back(key_of(places[rank], rank), rank);
  std::sort(keyed.begin(), keyed.end());
  const std::vector<Place> before = places;
  for (std::size_t rank = 0; rank < places.size(); ++rank) places[rank] = before[keyed[rank].second];
}

}  // namespace

std::vector<Place> regular_placement(int ranks, int ranks_per_node, int nodes_per_group) {
  std::vector<Place> places(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    places[rank].node = rank / ranks_per_node;
    places[rank].group = places[rank].node / nodes_per_group;
  }
  return places;
}

std::vector<Place> ragged_placement(int ranks, unsigned seed) {
  std::minstd_rand random(mix(seed, ranks));
  const auto widest = static_cast<unsigned>(std::cbrt(ranks)) + 2;
  std::array<unsigned, levels_outwards.size()> usual_parts{};
  for (std::size_t level = 0; level < usual_parts.size(); ++level) {
    const bool is_rare = level < static_cast<std::size_t>(Level::node) && random() % 4 != 0;
    usual_parts[level] = is_rare ? 1 : 1 + random() % widest;
  }

  // Each new rank ends the domains around it, from the nearest on, until the dice say stop.
  std::vector<Place> places(ranks);
  for (int rank = 1; rank < ranks; ++rank) {
    places[rank] = places[rank - 1];
    for (std::size_t level = 0; level < usual_parts.size() && random() % usual_parts[level] == 0; ++level)
      ++(places[rank].*levels_outwards[level]);
  }

  const std::vector<Place> in_order = places;
  const auto index_in_node = [&](const Place& place, int rank) {
    return rank - (std::ranges::lower_bound(in_order, place.node, {}, &Place::node) - in_order.begin());
  };
  switch (random() % 6) {
    case 0: reorder(places, [&](const Place& place, int /*rank*/) { return mix(seed, place.node); }); break;
    case 1: reorder(places, index_in_node); break;
    case 2: reorder(places, [&](const Place& /*place*/, int rank) { return mix(seed, rank); }); break;
    default: break;
  }
  return places;
}

}  // namespace topocoll
