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

/// A skewed tree gives each child a k-th of what is left, so the children who are told first get most to do.
int share_given(const Tree& tree, int left) {
  if (tree.shape == Shape::skewed) return (left + tree.radix - 1) / tree.radix;
  int power = 1;
  while (long{power} * tree.radix < left) power *= tree.radix;
  return (left - 1) % power + 1;
}

/// The leader of a run hands its last members to a child, again and again.
Kin peeling_kin(const Tree& tree, int size, int index) {
  Kin kin;
  for (Run run{0, size}; size_of(run) > 1;) {
    const int child = run.end - share_given(tree, size_of(run));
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
  return peeling_kin(tree, team.size(), team.index());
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

/// The slowest path follows the children with most to do for a while, and ends at some member's last child.
Cost peeling_cost(const EdgePrices& edges, int members, const Tree& tree, bool spreads) {
  Cost way_down;
  Cost slowest;
  while (members > 1) {
    int children = 0;
    int busiest = 0;
    int most = 0;
    for (int left = members; left > 1;) {
      const int share = share_given(tree, left);
      ++children;
      if (share > most || (share == most && tree.shape == Shape::knomial)) busiest = children;
      most = std::max(most, share);
      left -= share;
    }
    const Cost to_all = edges(children, members);
    slowest = alongside(slowest, way_down + to_all);
    Cost hop = busiest == children ? to_all : edges(busiest, members);
    // The message to that child shares the NIC with those to its later siblings, which start one by one.
    constexpr double overlap = 0.4;
    if (spreads) hop.delay(overlap * std::max(0.0, to_all.busy[node_uplinks] - hop.busy[node_uplinks]));
    hop.busy = {};
    way_down += hop;
    members = most;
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
  if (shape == Shape::knomial || shape == Shape::skewed)
    return peeling_cost(edges, stage.parts, *this, !reduces(scenario.call.collective));
  // Every member passes on one segment for each that it gets.
  const Cost one = edges(1, 2);
  Cost cost = one + (rounds(stage.parts) - 1) * (shape == Shape::chain ? one : edges(2, 3));
  cost.busy = one.busy;
  const Volley relay{.level = stage.level, .bytes = bytes, .sends = 1, .arrivals = stage.parts > 2 ? 1.0 : 0.0};
  cost.busy[Cost::rank_time] = as_needed(scenario, pricing, relay).busy[Cost::rank_time];
  if (shape == Shape::chain) return cost;
  // A run of several members has edges to the outside on both sides, at several heights.
  const auto crowding = [&](Level level, double most) {
    return std::clamp(1.0 * nesting.lineup().census(level).largest / stage.part, 1.0, most);
  };
  cost.busy[node_uplinks] *= crowding(Level::node, 3);
  cost.busy[switch_uplinks] *= crowding(Level::network_switch, 3);
  cost.busy[group_uplinks] *= crowding(Level::group, 3);
  cost.busy[switch_pair] *= crowding(Level::network_switch, 2);
  cost.busy[group_pair] *= crowding(Level::group, 2);
  return cost;
}

}  // namespace topocoll
