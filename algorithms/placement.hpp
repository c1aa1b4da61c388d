#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "topology/global_link.hpp"
#include "topology/hierarchy.hpp"

namespace topocoll {

/// How one level divides the ranks.
struct Census {
  int domains = 1;
  int largest = 1;   ///< ranks in a domain
  int smallest = 1;  ///< ranks in a domain
  int second = 1;    ///< ranks in the largest domain but one
  /// For each nearer level, the most of its domains that one domain of this level holds.
  std::array<int, level_count> widest{};
};

/// A hierarchy, with the summary of it that cost formulas read.
class Lineup {
 public:
  explicit Lineup(Hierarchy hierarchy);

  const Hierarchy& hierarchy() const { return hierarchy_; }
  const Census& census(Level level) const { return census_[static_cast<std::size_t>(level)]; }
  /// The partition at this level; null where no two ranks share it.
  const Tier* tier(Level level) const {
    const std::size_t count = tiers_up_to_[static_cast<std::size_t>(level)];
    return count == 0 ? nullptr : &hierarchy_.tiers()[count - 1];
  }

 private:
  Hierarchy hierarchy_;
  std::array<Census, level_count> census_;
  std::array<std::size_t, level_count> tiers_up_to_{};
};

/// One direction of a global link. Groups are domains, and its ends are positions, of the lineup by place.
struct Gateway {
  static constexpr int unoccupied = -1;

  int from_group;
  int to_group;
  int near_end;  ///< the first position on the switch where it starts
  int far_end;

  auto operator<=>(const Gateway&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the comparison with 0
};

/// Where the ranks of one communicator run. It is the same on all of them, and never changes.
class Placement {
 public:
  explicit Placement(std::span<const Place> place_of_rank, std::span<const GlobalLink> links = {});

  int size() const { return by_place_.hierarchy().size(); }
  /// It is in rank order if every domain's ranks are consecutive, however the places are numbered.
  const Lineup& by_place() const { return by_place_; }
  const Lineup& by_rank() const { return by_rank_ ? *by_rank_ : by_place_; }
  /// The known links that leave a group, in order of the group that they reach.
  std::span<const Gateway> gateways_from(int group) const;

 private:
  Lineup by_place_;
  std::optional<Lineup> by_rank_;
  std::vector<Gateway> gateways_;
};

}  // namespace topocoll
