#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// A leader is busy with one segment for about as many rounds as it has children.
int multitree_window(const Scenario& scenario) {
  return or_else(scenario.parameters.window, or_else(scenario.parameters.radix, 2) + 2);
}

/// The member of a run whose turn it is, leaving out those in `skipped`. A prime stride takes turns far apart, and
/// where one run's size divides another's, the leader of the larger also leads the smaller.
int taking_turns(Run run, Run skipped, int turn) {
  constexpr std::uint64_t stride = 2654435761;
  const int first_skipped = std::max(run.first, skipped.first);
  const int gap = std::max(0, std::min(run.end, skipped.end) - first_skipped);
  const int member = run.first + static_cast<int>(turn * stride % (size_of(run) - gap));
  return member < first_skipped ? member : member + gap;
}

bool lies_in(Run run, Run outer) { return outer.first <= run.first && run.end <= outer.end; }

/// The root's node only feeds the others, since that alone keeps its NIC busy. On one node, the root alone does.
Run feeders(const Bearings& at) {
  const Run node = at.nesting.domains(Level::node).holding(at.root);
  if (size_of(node) < at.task.size())
    for (const Split& split : at.nesting.splits(at.root))
      if (lies_in(split[split.mine()], node)) return split[split.mine()];
  return {at.root, at.root + 1};
}

/// Nodes take turns before their ranks do.
std::optional<int> leader_in_turn(Run run, Domains nodes, Run feeding, int turn) {
  if (lies_in(run, feeding)) return std::nullopt;
  const Run choice = nodes.touching(run);
  const Run node =
      nodes[taking_turns(choice, size_of(choice) > 1 && !feeding.empty() ? nodes.touching(feeding) : Run{}, turn)];
  return taking_turns({std::max(node.first, run.first), std::min(node.end, run.end)}, feeding, turn);
}

Route multitree_route(const Bearings& at) {
  const Collective collective = at.task.call.collective;
  const std::vector<Split> splits = at.nesting.splits(at.position);
  const Run feeding = collective == Collective::allreduce ? Run{} : feeders(at);
  const auto route_of = [&](int segment, Extent range) {
    const auto in_turn = [&](Run run) {
      return leader_in_turn(run, at.nesting.domains(Level::node), feeding, segment);
    };
    const auto from_root = [&](Run run) {
      return lies_in(run, feeding) ? std::optional(led_by(at.root)(run)) : std::nullopt;
    };
    const std::optional<int> top = feeding.empty() ? std::nullopt : in_turn({0, at.task.size()});
    Route feed{top ? 1 : 0};
    if (top && at.position == at.root) feed.send(0, at.rank_at(*top), range);
    if (top == at.position) feed.receive(0, at.task.call.root, range);
    const LeaderOf leader_of = holds(feeding, at.position) ? LeaderOf(from_root) : LeaderOf(in_turn);
    return as_needed(collective, then(feed, down_the_splits(at, splits, leader_of, range)));
  };
  return pipelined(at.blocks.whole(), at.blocks.unit(), at.task.parameters.segments, multitree_window(at.task),
                   route_of);
}

/// A round's load, averaged over the segments: each rank, node and group leads only in its turns.
Volley averaged_over_turns(Volley volley, const Nesting& nesting, const Stage& stage, int segments) {
  const auto turns = [&](Level level) {
    const int members = nesting.lineup().census(level).largest;
    const int rivals = std::max(2, stage.size / members);
    const int led = (segments + rivals - 1) / rivals;
    return std::max(static_cast<double>(led) / segments, std::min(0.5, static_cast<double>(members) / stage.size));
  };
  volley.sends *= stage.level > Level::node ? turns(Level::node) : std::max(1.0 / stage.size, 1.0 / segments);
  volley.arrivals = 1.0 / stage.part - 1.0 / stage.size;
  volley.shared[node_uplinks] *= turns(Level::node);
  volley.shared[switch_uplinks] *= turns(Level::network_switch);
  volley.shared[group_uplinks] *= turns(Level::group);
  volley.between_groups *= turns(Level::group);
  return volley;
}

Cost multitree_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const int segments = or_else(scenario.parameters.segments, 1);
  const double bytes = scenario.bytes() / segments;
  Cost segment;
  for (const Stage& stage : nesting.stages()) {
    Volley volley = nesting.fan_out(stage, bytes);
    volley.published = true;
    Cost round = as_needed(scenario, pricing, volley);
    round.busy = as_needed(scenario, pricing, averaged_over_turns(volley, nesting, stage, segments)).busy;
    segment += round;
  }
  if (scenario.call.collective != Collective::allreduce && scenario.size() > 1) {
    const Cost feed = as_needed(scenario, pricing, nesting.fan_out(nesting.stage(scenario.size(), 2), bytes));
    const auto busy = alongside(segment, feed).busy;
    (segment += feed).busy = busy;
  }
  return pipelined(segment, segments, multitree_window(scenario));
}

}  // namespace

Entries multitree_entries() {
  using enum Collective;
  Algorithm multitree{
      .name = "multitree",
      .summary = "Each segment has its own k-nomial tree, and all nodes and ranks take turns at leading.",
      .source = "This project",
      .rounds = "1 + ⌈log_k w⌉ for each level of width w, allreduce twice that, + s − 1",
      .bytes = "about n, through each NIC too; allreduce twice that",
      .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix, Parameter::segments,
                     Parameter::window},
      .admits = fan_in_fits_scratch,
      .cost = multitree_cost,
      .emit = following(multitree_route)};
  const Entries in_order = serving({bcast, multicast, allreduce}, multitree);
  multitree.needs.commutative = true;
  return in_order + serving({reduce}, multitree);
}

}  // namespace topocoll
