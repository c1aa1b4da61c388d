#include "algorithms/compose/leaders.hpp"
#include "algorithms/compose/shapes.hpp"
#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// One split for each level.
Tree tree_for(const Scenario& scenario, const Stage& stage) {
  const Parameters& parameters = scenario.parameters;
  const int radix = or_else(parameters.radix, 2);
  if (stage.level <= Level::node && stage.size < scenario.size())
    return {Shape::knomial, or_else(parameters.node_radix, radix)};
  const bool joins_groups = stage.level == Level::machine && parameters.levels >= Levels::group;
  const Shape shape = joins_groups ? parameters.global : parameters.local;
  return {shape == Shape::unset ? Shape::knomial : shape, radix};
}

/// The leaders of a split's parts, counted from the one that has the data first.
Team leaders_of(const Bearings& at, const Split& split) {
  const auto leader = led_by(at.root);
  return Team(split.parts(), split.mine(), [&at, &split, leader](int part) { return at.rank_at(leader(split[part])); })
      .rotated(split.part_at(leader(split.whole())));
}

Route layered_route(const Bearings& at) {
  const Nesting nesting = whole_levels(at.task);
  const std::vector<Split> splits = nesting.splits(at.position);
  const std::vector<Stage> stages = nesting.stages();
  const auto route_of = [&](int segment, Extent range) {
    Route route;
    for (std::size_t level = 0; level < splits.size(); ++level) {
      const Split& split = splits[level];
      const Tree tree = tree_for(at.task, stages[level]);
      const bool leads = led_by(at.root)(split[split.mine()]) == at.position;
      Route layer = leads ? tree.route(leaders_of(at, split), segment, range) : Route{};
      layer.rounds = tree.rounds(stages[level].parts);
      route = then(std::move(route), layer);
    }
    return route;
  };
  return pipelined_trees(at, route_of);
}

Cost layered_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting = whole_levels(scenario);
  const int segments = segment_count(scenario);
  Cost segment;
  int depth = 0;
  for (const Stage& stage : nesting.stages()) {
    const Tree tree = tree_for(scenario, stage);
    segment += tree.cost(scenario, pricing, nesting, stage, scenario.bytes() / segments);
    depth += stage.level > Level::node ? tree.rounds(stage.parts) : 0;
  }
  return pipelined_trees_cost(scenario, pricing, segment, depth);
}

/// A member hears from all its children in one round, and has up to (k − 1) lg p of them.
bool layered_fits(const Scenario& scenario) {
  const Parameters& parameters = scenario.parameters;
  const int children = std::max({parameters.radix, parameters.node_radix, 2}) * rounds_for(scenario.size(), 2);
  return fits_scratch(scenario,
                      scenario.bytes() / or_else(parameters.segments, 1) * std::min(children, scenario.size() - 1));
}

Algorithm layered_entry(std::string_view name, std::string_view summary, std::string_view rounds, Parameters pinned) {
  return {.name = name,
          .summary = summary,
          .source = "Classic",
          .rounds = rounds,
          .bytes = "n, through each NIC too",
          .needs = {.commutative = true},
          .parameters = {Parameter::node_radix, Parameter::segments, Parameter::window},
          .admits = layered_fits,
          .cost = pinning(layered_cost, pinned),
          .emit = following(layered_route, pinned)};
}

}  // namespace

Entries layered_entries() {
  using enum Collective;
  const Algorithm chain =
      layered_entry("chain", "Segments follow one another along a chain of the nodes.",
                    "m − 1 + s − 1 for m nodes, and those in a node", {.levels = Levels::node, .local = Shape::chain});
  const Algorithm two_tree = layered_entry(
      "two_tree", "Segments alternate between two binary trees of the nodes, each a leaf in one.",
      "⌈lg m⌉ + s − 1 for m nodes, and those in a node", {.levels = Levels::node, .local = Shape::two_tree});
  Algorithm layered = layered_entry("layered", "A tree of its own shape at each level, pipelined across the levels.",
                                    "the sum of the trees' depths + s − 1", {});
  layered.source = "This project";
  layered.bytes = "n for each child";
  layered.parameters = {Parameter::levels,     Parameter::global,   Parameter::local, Parameter::radix,
                        Parameter::node_radix, Parameter::segments, Parameter::window};
  return serving({bcast, multicast, reduce}, chain) + serving({bcast, multicast, reduce}, two_tree) +
         serving({bcast, multicast, reduce}, layered);
}

}  // namespace topocoll
