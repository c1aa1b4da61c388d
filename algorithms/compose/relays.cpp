#include "algorithms/compose/relays.hpp"

#include <algorithm>
#include <numeric>

#include "algorithms/compose/shapes.hpp"

namespace topocoll {
namespace {

/// A batch's way through one node. The root has enough to do, and tells only the first of its neighbours.
Route through_node(const Bearings& at, Run ranks, int turn, Extent range) {
  const bool has_root = holds(ranks, at.root);
  const int size = size_of(ranks) - (has_root ? 1 : 0);
  const int skipped = has_root ? at.root : ranks.end;
  constexpr int widest_fan = 256;  // bounds the batches that a reduction holds at once
  const Tree tree{Shape::knomial, or_else(at.task.parameters.node_radix, std::clamp(size, 2, widest_fan))};
  Route route;
  if (size == 0) return route;
  const auto rank_of = [&](int index) {
    return at.rank_at(ranks.first + index + (ranks.first + index >= skipped ? 1 : 0));
  };
  const Team team =
      Team(size, at.position - ranks.first - (at.position > skipped ? 1 : 0), rank_of).rotated(turn % size);
  route.rounds = has_root ? 1 : 0;
  if (at.position == at.root) {
    route.send(0, team.rank(0), range);
    return route;
  }
  if (has_root && team.index() == 0) route.receive(0, at.rank_at(at.root), range);
  return then(route, tree.route(team, 0, range));
}

}  // namespace

Cut segments_of(const Bearings& at) {
  const std::size_t elements = at.blocks.whole().size / at.blocks.unit();
  const std::size_t asked = segment_count(at.task);
  return {at.blocks.whole(), static_cast<int>(std::clamp<std::size_t>(elements, 1, asked)), at.blocks.unit()};
}

int batch_length(const Scenario& scenario, int segments, int ranks_in_node) {
  constexpr std::size_t usual_batch = 16 << 10;  // fewer bytes take less time than the message that carries them
  const std::size_t length = std::max<std::size_t>(scenario.call.bytes / segments, 1);
  return std::min(static_cast<int>((usual_batch + length - 1) / length), divided_up(segments, ranks_in_node));
}

Route relayed(const Bearings& at, const NodeMap& map, const RelayTiming& timing, std::span<const Relay> relays) {
  const Cut segments = segments_of(at);
  const int home = map.node_at(at.root);
  const int node = map.node_at(at.position);
  const int length = batch_length(at.task, segments.parts(), at.nesting.lineup().census(Level::node).largest);
  // The turns slip now and then, so that no rank always gets the tree in which its node has much to send.
  const auto turn_in = [&](int other, int batch) {
    const int period = timing.trees / std::gcd(timing.trees, length);
    return batch + batch / std::lcm(period, size_of(map.positions_of(other)));
  };
  const auto rank_in = [&](int other, int segment) {
    return at.rank_at(other == home ? at.root : map.on_duty(other, turn_in(other, segment / length)));
  };

  Route route{timing.rounds + timing.hop * (rounds_for(at.task.size(), 2) + 2)};
  for (int first = 0; first < segments.parts(); first += length) {
    const int end = std::min(first + length, segments.parts());
    int complete = 0;
    for (int segment = first; segment < end; ++segment) {
      const Relay& relay = relays[segment];
      complete = std::max(complete, relay.parent ? relay.parent->round + timing.hop : relay.children.front().round + 1);
      if (rank_in(node, segment) != at.task.rank) continue;
      if (relay.parent) route.receive(relay.parent->round, rank_in(relay.parent->node, segment), segments[segment]);
      for (const Relay::Edge& child : relay.children)
        route.send(child.round, rank_in(child.node, segment), segments[segment]);
    }
    for (Leg leg :
         through_node(at, map.positions_of(node), turn_in(node, first / length), segments.run(first, end)).legs) {
      leg.round = complete + leg.round * timing.hop;
      route.legs.push_back(leg);
    }
  }
  return route;
}

}  // namespace topocoll
