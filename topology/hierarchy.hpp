#pragma once

#include <span>
#include <vector>

#include "topology/place.hpp"

namespace topocoll {

/// One level's partition of the ranks into domains, such as its nodes. A domain is a run of positions.
struct Tier {
  Level level;              ///< the nearest level that forms this partition
  std::vector<int> starts;  ///< domain d is the positions from starts[d] up to starts[d + 1]

  int domains() const { return static_cast<int>(starts.size()) - 1; }
  int domain_at(int position) const;
};

/// The ranks of one communicator, lined up so that those which share a level stand together.
class Hierarchy {
 public:
  enum class Order {
    by_place,  ///< regroups the ranks, and keeps rank order among equals
    by_rank,   ///< for operators that do not commute: only consecutive ranks form a domain
  };

  explicit Hierarchy(std::span<const Place> place_of_rank, Order order = Order::by_place);

  int size() const { return static_cast<int>(ranks_.size()); }
  /// The rank at each position.
  std::span<const int> ranks() const { return ranks_; }
  int position_of(int rank) const { return positions_[rank]; }
  /// Whether every rank stands at the position of its own number.
  bool in_rank_order() const { return in_rank_order_; }
  /// Nearest first, each coarser than the one before; the last has one domain. A single rank has none.
  std::span<const Tier> tiers() const { return tiers_; }

 private:
  std::vector<int> ranks_;
  std::vector<int> positions_;
  std::vector<Tier> tiers_;
  bool in_rank_order_;
};

}  // namespace topocoll
