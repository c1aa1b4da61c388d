#pragma once

#include <array>
#include <vector>

#include "algorithms/algorithm.hpp"
#include "algorithms/compose/team.hpp"

namespace topocoll {

inline int size_of(Run run) { return run.end - run.first; }
inline bool holds(Run run, int number) { return run.first <= number && number < run.end; }

/// The domains of a tier as runs of positions. Without a tier, each position is one.
class Domains {
 public:
  explicit Domains(const Tier* tier) : tier_(tier) {}

  int start(int domain) const { return tier_ ? tier_->starts[domain] : domain; }
  Run operator[](int domain) const { return {start(domain), start(domain + 1)}; }
  int index_at(int position) const { return tier_ ? tier_->domain_at(position) : position; }
  Run holding(int position) const { return (*this)[index_at(position)]; }
  /// The domains that a run of positions touches.
  Run touching(Run positions) const { return {index_at(positions.first), index_at(positions.end - 1) + 1}; }

 private:
  const Tier* tier_;
};

/// A run of positions divided into consecutive parts, as one of those positions sees it.
class Split {
 public:
  /// Each part gets an equal number of the `units`, which are a run of the domains.
  Split(Level level, Domains domains, Run units, int parts, int position);

  Level level() const { return level_; }
  int parts() const { return parts_; }
  int mine() const { return mine_; }
  Run whole() const { return {start(0), start(parts_)}; }
  Run operator[](int part) const { return {start(part), start(part + 1)}; }
  int part_at(int position) const;
  Run units_of(int part) const { return {first_unit(part), first_unit(part + 1)}; }

 private:
  int first_unit(int part) const { return units_.first + static_cast<int>(long{size_of(units_)} * part / parts_); }
  int start(int part) const { return domains_.start(first_unit(part)); }

  Level level_;
  Domains domains_;
  Run units_;
  int parts_;
  int mine_;
};

/// Splits the units again and again, down to the one that holds the position. There are as many splits as the `widest`
/// such run needs with this radix.
std::vector<Split> even_splits(Level level, Domains domains, Run units, int widest, int radix, int position);

/// The splits at one depth, summarised for cost formulas.
struct Stage {
  Level level;   ///< the farthest that a message within one split travels
  int parts;     ///< of the widest split
  int size;      ///< ranks in the largest split
  int part;      ///< ranks in its largest part
  int smallest;  ///< ranks in the smallest part of any split
};

/// The hierarchy that an algorithm follows: the levels that its parameters name, in an order that suits the operator.
/// A level wider than the radix is divided further, so any rank count gives a tree of splits with at most radix parts.
/// Without a radix, each level is one split.
class Nesting {
 public:
  explicit Nesting(const Scenario& scenario);

  const Lineup& lineup() const { return lineup_; }
  int size() const { return lineup_.hierarchy().size(); }
  int rank_at(int position) const { return lineup_.hierarchy().ranks()[position]; }
  int position_of(int rank) const { return lineup_.hierarchy().position_of(rank); }
  bool in_rank_order() const { return lineup_.hierarchy().in_rank_order(); }
  Domains domains(Level level) const { return Domains(lineup_.tier(level)); }
  /// All ranks; an index is a position.
  Team team(int rank) const;

  /// The splits that hold the position, from all ranks down to it alone. Every position has equally many, because a
  /// split may have one part.
  std::vector<Split> splits(int position) const;
  /// One for each of those depths.
  std::vector<Stage> stages() const;

  /// In each split, every rank sends to one rank of each other part.
  Volley exchange(const Stage& stage, double bytes) const;
  /// In each split, one rank sends to one rank of each other part. Reversed, that is a fan-in.
  Volley fan_out(const Stage& stage, double bytes) const;
  /// Every rank sends to the positions `distance`, 2 `distance`, ... ahead of it.
  Volley shift(int distance, double bytes, int messages = 1) const;
  /// The stage in which runs of `size` positions are cut into `parts`, with no regard for the levels.
  Stage stage(int size, int parts) const;

 private:
  int radix_at(Level level, int width) const;
  int width_of(int layer) const;
  Level level_within(int size, Level ceiling) const;
  template <class Leaving, class Between>
  void load_links(Volley& volley, Leaving leaving, Between between) const;

  const Lineup& lineup_;
  const Lineup& by_place_;
  Parameters parameters_;
  std::array<const Tier*, level_count + 1> layers_{};  // farthest first, and then null
};

}  // namespace topocoll
