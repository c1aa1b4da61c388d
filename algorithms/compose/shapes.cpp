#include "algorithms/compose/shapes.hpp"

#include <bit>
#include <utility>

#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// One member's edges in a tree. It hears from its parent in round `depth - 1` and tells its children in the next.
struct Kin {
  int depth = 0;
  int parent = 0;
  std::vector<int> children;
};

/// The leader of a run hands its last members to a child, again and again; `given(left)` says how many.
template <class Given>
Kin peeling_kin(int size, int index, Given given) {
  Kin kin;
  Run run{0, size};
  while (size_of(run) > 1) {
    const int child = run.end - given(size_of(run));
    if (index == run.first) kin.children.push_back(child);
    if (index < child) {
      run.end = child;
    } else {
      ++kin.depth;
      kin.parent = std::exchange(run.first, child);
    }
  }
  return kin;
}

int skewed_share(int left, int radix) { return (left + radix - 1) / radix; }

int largest_power_below(int count, int radix) {
  int power = 1;
  while (long{power} * radix < count) power *= radix;
  return power;
}

int knomial_share(int left, int radix) { return (left - 1) % largest_power_below(left, radix) + 1; }

Kin chain_kin(int size, int index) {
  return {index, index - 1, index + 1 < size ? std::vector{index + 1} : std::vector<int>{}};
}

/// The members after the root form a search tree whose leaves are the odd labels. Shifting the labels by one gives a
/// second tree, whose inner members are leaves of the first.
Kin two_tree_kin(int size, int index, int shift) {
  const int last = size - 1;
  if (last == 0) return {};
  const auto member = [&](int label) { return (label - 1 + shift) % last + 1; };
  const auto step_of = [](int label) { return (label & -label) / 2; };
  const auto right_of = [&](int label) {
    int step = step_of(label);
    while (label + step > last) step /= 2;
    return label + step;
  };
  int label = static_cast<int>(std::bit_floor(static_cast<unsigned>(last)));
  if (index == 0) return {.children = {member(label)}};

  const int mine = (index - 1 - shift + last) % last + 1;
  Kin kin{.depth = 1, .children = {}};
  for (; label != mine; ++kin.depth) {
    kin.parent = member(label);
    label = mine < label ? label - step_of(label) : right_of(label);
  }
  for (const int child : {mine - step_of(mine), right_of(mine)})
    if (child != mine) kin.children.push_back(member(child));
  return kin;
}

Kin kin_in(const Tree& tree, const Team& team, int segment) {
  if (tree.shape == Shape::chain) return chain_kin(team.size(), team.index());
  if (tree.shape == Shape::two_tree) return two_tree_kin(team.size(), team.index(), segment % 2);
  const auto share = tree.shape == Shape::skewed ? skewed_share : knomial_share;
  return peeling_kin(team.size(), team.index(), [&](int left) { return share(left, tree.radix); });
}

/// Prices a member's sends to `children` others among `members`.
class EdgePrices {
 public:
  EdgePrices(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, const Stage& stage, double bytes)
      : scenario_(scenario), pricing_(pricing), nesting_(nesting), stage_(stage), bytes_(bytes) {}

  Cost operator()(int children, int members) const {
    const int size = static_cast<int>(std::min(long{members} * stage_.part, long{nesting_.size()}));
    const int part = std::max(stage_.part, size / (children + 1));
    return knomial_round(scenario_, pricing_, nesting_, {stage_.level, children + 1, size, part, part}, bytes_);
  }

 private:
  const Scenario& scenario_;
  const Pricing& pricing_;
  const Nesting& nesting_;
  Stage stage_;
  double bytes_;
};

/// The slowest path follows first children for a while, and ends at some member's last child.
Cost skewed_cost(const EdgePrices& edges, int members, int radix) {
  Cost way_down;
  Cost slowest;
  for (; members > 1; members = skewed_share(members, radix)) {
    int children = 0;
    for (int left = members; left > 1; left -= skewed_share(left, radix)) ++children;
    slowest = alongside(slowest, way_down + edges(children, members));
    way_down += edges(1, members);
  }
  return slowest;
}

}  // namespace

int Tree::rounds(int size) const {
  if (shape == Shape::chain) return size - 1;
  if (shape == Shape::two_tree) return static_cast<int>(std::bit_width(static_cast<unsigned>(size - 1)));
  return rounds_for(size, radix);
}

Route Tree::route(const Team& team, int segment, Extent range) const {
  const Kin kin = kin_in(*this, team, segment);
  Route route{rounds(team.size())};
  if (kin.depth > 0) route.receive(kin.depth - 1, team.rank(kin.parent), range);
  for (const int child : kin.children) route.send(kin.depth, team.rank(child), range, child - team.index());
  return route;
}

Cost Tree::cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, const Stage& stage,
                double bytes) const {
  const EdgePrices edges(scenario, pricing, nesting, stage, bytes);
  if (shape == Shape::skewed) return skewed_cost(edges, stage.parts, radix);
  Cost cost;
  if (shape == Shape::knomial) {
    for (int members = stage.parts; members > 1; members = largest_power_below(members, radix))
      cost += edges((members - 1) / largest_power_below(members, radix), members);
    return cost;
  }
  // Every member passes on one segment for each that it gets.
  const Cost one = edges(1, 2);
  cost = one + (rounds(stage.parts) - 1) * (shape == Shape::chain ? one : edges(2, 3));
  cost.busy = one.busy;
  if (shape == Shape::two_tree && stage.part < nesting.lineup().census(Level::group).largest) {
    // A run of members has edges to the outside on both sides, at several heights.
    cost.busy[group_uplinks] *= 3;
    cost.busy[Cost::group_pair] *= 2;
  }
  return cost;
}

}  // namespace topocoll
