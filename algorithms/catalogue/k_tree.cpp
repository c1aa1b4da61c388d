#include <algorithm>
#include <optional>

#include "algorithms/compose/relays.hpp"
#include "algorithms/compose/trees.hpp"

// The edges of k trees stand in one line, and each member sends along k of them in a row. So a member has k children
// for one segment in k, and every NIC is evenly busy. The groups form such trees, and then each group's nodes do, with
// the group's edges to other groups among their own.

namespace topocoll {
namespace {

/// One of the k trees over some members, with `exports` more edges that lead out of them. Members are reached in the
/// order of their seats, and those that send sit first.
class EdgeRun {
 public:
  EdgeRun(int members, int radix, int first_edge, int exports)
      : members_(members), radix_(radix), first_edge_(first_edge), exports_(exports) {
    // A sender that the tree shares with the one before has few edges left, so it sits behind those that have k.
    const int shared = (radix - first_edge % radix) % radix;
    skipped_ = 2 * shared < edges() ? shared : 0;
  }

  int edges() const { return members_ - 1 + exports_; }
  int entry() const { return member_at(0); }
  int sender_of(int edge) const { return (first_edge_ + (edge + skipped_) % edges()) / radix_; }
  /// Exports have far to go, so they come right after the edges that keep the tree growing.
  int edge_of_export(int number) const {
    return std::min(members_ - 1, exports_ == radix_ && late_seat() == 2 ? 2 : 1) + number;
  }
  std::optional<int> export_at(int edge) const {
    const int number = edge - edge_of_export(0);
    return number >= 0 && number < exports_ ? std::optional(number) : std::nullopt;
  }
  int receiver_of(int edge) const { return member_at(edge + 1 - (edge < edge_of_export(0) ? 0 : exports_)); }
  /// For a member other than the entry.
  int edge_to(int member) const { return seat_of(member) - 1 + (seat_of(member) > edge_of_export(0) ? exports_ : 0); }

  Run edges_from(int member) const {
    const int first = std::max(member * radix_ - first_edge_, 0);
    const int count = std::min((member + 1) * radix_ - first_edge_, edges()) - first;
    if (count <= 0) return {};
    const int start = (first - skipped_ + edges()) % edges();
    return {start, start + count};
  }

  int depth_of(int member) const { return member == entry() ? 0 : 1 + depth_of(sender_of(edge_to(member))); }

 private:
  int first_sender() const { return first_edge_ / radix_; }
  /// The seat of the sender whose edges were skipped.
  int late_seat() const { return skipped_ > 0 ? (first_edge_ + edges() - 1) / radix_ - first_sender() : 0; }
  int member_at(int seat) const {
    return (first_sender() + (seat < late_seat() ? seat + 1 : seat == late_seat() ? 0 : seat)) % members_;
  }
  int seat_of(int member) const {
    const int distance = (member - first_sender() + members_) % members_;
    return distance == 0 ? late_seat() : distance <= late_seat() ? distance - 1 : distance;
  }

  int members_;
  int radix_;
  int first_edge_;
  int exports_;
  int skipped_;
};

/// A node's edges in one tree.
struct Branching {
  int depth = 0;  ///< the hops from the top
  std::optional<int> parent{};
  std::vector<int> children{};
};

/// The trees over all nodes but the feeder, whose NIC is busy with the root's segments.
class KTrees {
 public:
  KTrees(const NodeMap& map, int radix, int feeder)
      : map_(map),
        radix_(radix),
        feeder_(feeder),
        emptied_(size_of(map.nodes_of(map.group_of(feeder))) == 1 ? map.group_of(feeder) : map.groups()),
        groups_(map.groups() - (emptied_ < map.groups() ? 1 : 0)) {}

  int top(int tree) const { return entry_of(between_groups(tree).entry(), tree); }

  Branching relay(int node, int tree) const {
    const int group = map_.group_of(node) - (map_.group_of(node) > emptied_ ? 1 : 0);
    const int member = node - (node > feeder_ ? 1 : 0) - members_of(group).first;
    const EdgeRun outer = between_groups(tree);
    const EdgeRun inner = within(group, tree);
    Branching relay{.depth = inner.depth_of(member)};
    if (member != inner.entry()) relay.parent = node_of(group, inner.sender_of(inner.edge_to(member)));
    for (int child = group; child != outer.entry();) {
      const int edge = outer.edge_to(child);
      child = outer.sender_of(edge);
      const EdgeRun above = within(child, tree);
      const int exporter = above.sender_of(above.edge_of_export(edge - outer.edges_from(child).first));
      if (!relay.parent) relay.parent = node_of(child, exporter);
      relay.depth += 1 + above.depth_of(exporter);
    }
    const Run edges = inner.edges_from(member);
    for (int edge = edges.first; edge < edges.end; ++edge) {
      const std::optional<int> number = inner.export_at(edge);
      relay.children.push_back(number ? entry_of(outer.receiver_of(outer.edges_from(group).first + *number), tree)
                                      : node_of(group, inner.receiver_of(edge)));
    }
    return relay;
  }

 private:
  Run members_of(int group) const {
    const Run nodes = map_.nodes_of(group + (group >= emptied_ ? 1 : 0));
    return {nodes.first - (nodes.first > feeder_ ? 1 : 0), nodes.end - (nodes.end > feeder_ ? 1 : 0)};
  }
  int node_of(int group, int member) const {
    const int number = members_of(group).first + member;
    return number + (number >= feeder_ ? 1 : 0);
  }
  int entry_of(int group, int tree) const { return node_of(group, within(group, tree).entry()); }

  EdgeRun between_groups(int tree) const { return {groups_, radix_, tree * (groups_ - 1), 0}; }
  EdgeRun within(int group, int tree) const {
    const int members = size_of(members_of(group));
    const int earlier_exports = std::clamp(tree * (groups_ - 1) - group * radix_, 0, radix_);
    return {members, radix_, tree * (members - 1) + earlier_exports, size_of(between_groups(tree).edges_from(group))};
  }

  const NodeMap& map_;
  int radix_;
  int feeder_;
  int emptied_;  // the feeder's group, if it has no other node
  int groups_;
};

int trees_of(const Scenario& scenario) { return or_else(scenario.parameters.radix, 2); }

/// The rounds between a segment's hops. A window covers one hop at the root of a broadcast, and two in a reduction.
constexpr int rounds_per_hop = 8;
int k_tree_window(const Scenario& scenario) {
  return or_else(scenario.parameters.window,
                 reduces(scenario.call.collective) ? rounds_per_hop * 3 / 2 : rounds_per_hop);
}

Route k_tree_route(const Bearings& at) {
  const NodeMap map(at.task, at.nesting);
  const int radix = trees_of(at.task);
  const int node = map.node_at(at.position);
  const int feeder = map.node_at(at.root);
  const KTrees trees(map, radix, feeder);
  std::vector<Relay> relays(segments_of(at).parts());
  for (int tree = 0; tree < radix && tree < std::ssize(relays); ++tree) {
    const Branching edges = node == feeder ? Branching{-1, {}, {trees.top(tree)}} : trees.relay(node, tree);
    for (int segment = tree; segment < std::ssize(relays); segment += radix) {
      const int round = segment + edges.depth * rounds_per_hop;
      if (node != feeder) relays[segment].parent = {round, edges.parent.value_or(feeder)};
      for (const int child : edges.children) relays[segment].children.push_back({round + rounds_per_hop, child});
    }
  }
  // Shared senders cost each tree up to a hop, and an export may take two more.
  const int hops = 3 * rounds_for(map.groups(), radix) + rounds_for(map.nodes(), radix) + 6;
  Route route =
      relayed(at, map, {radix, rounds_per_hop, static_cast<int>(relays.size()) + hops * rounds_per_hop}, relays);
  // The root alone paces a broadcast.
  route.window = reduces(at.task.call.collective) || at.position == at.root ? k_tree_window(at.task) : 0;
  return route;
}

/// The depth of a full tree with so many members. A last level that is not the first counts in part.
double depth_for(int members, int radix) {
  double depth = 0;
  for (long width = radix, left = members - 1; left > 0; left -= width, width *= radix)
    depth += depth == 0 ? 1 : std::min(1.0, 0.1 + static_cast<double>(left) / static_cast<double>(width));
  return depth;
}

/// What one segment asks of the links of a node that relays it.
Volley relayed_segment(const NodeCensus& census, int radix, double bytes) {
  if (census.groups > 1) return census.traffic(bytes, 1, 2, 1);
  // Where the groups are not followed, one that holds a tree's senders serves many nodes elsewhere.
  const double group = census.largest_group;
  return census.traffic(bytes, 1, group, (1 + group / std::min<double>(radix, census.nodes.domains / group)) / 2);
}

Cost k_tree_cost(const Scenario& scenario, const Pricing& pricing) {
  const NodeCensus census(scenario, Nesting(scenario));
  const int radix = trees_of(scenario);
  const int segments = segment_count(scenario);
  const int window = k_tree_window(scenario);
  const int batch = batch_length(scenario, segments, census.nodes.largest);
  const double bytes = scenario.bytes() / segments;
  const bool reducing = reduces(scenario.call.collective);
  const auto price = [&](const Volley& volley) { return as_needed(scenario, pricing, volley); };
  // The leaves of a reduction run ahead, so there most of a hop's worth of segments shares each NIC.
  const double queued = reducing ? 0.75 * std::min(segments, rounds_per_hop) : 0;
  const auto hop = [&](Level level, double children) {
    Volley volley{.level = level, .bytes = bytes, .sends = children, .published = true};
    volley.shared[node_uplinks] = std::max(children, queued);
    return price(volley);
  };
  const auto in_node = [&](double readers) {
    Volley volley{.level = census.in_node, .bytes = batch * bytes, .sends = readers, .published = true};
    volley.shared[static_cast<std::size_t>(census.in_node)] = readers;
    return price(volley);
  };

  const int team = std::min(census.largest_team, census.nodes.domains - 1);
  const double children = std::clamp(census.groups + team - 2, 1, radix);
  const double group_hops = depth_for(census.groups, radix);
  // An export may leave a group from below its entry, the more often the fewer children a node has.
  const double team_hops = depth_for(team, radix) + (team > 1 ? 1.25 * group_hops / radix : 0);
  const int mates = census.nodes.largest - 1;
  const int told_at_once = std::min(or_else(scenario.parameters.node_radix, mates + 1) - 1, mates);
  const Cost feed = price({.level = census.farthest, .bytes = bytes, .sends = 1});
  Cost segment = feed + group_hops * hop(census.farthest, children) + team_hops * hop(census.in_team, children) +
                 depth_for(mates + 1, told_at_once) * in_node(told_at_once);

  const Cost relaying = price(relayed_segment(census, radix, bytes));
  const Cost at_root = feed + 1.0 / batch * in_node(std::min(mates, 1));
  segment.busy = alongside(relaying + 1.0 / batch * price(census.sharing(batch * bytes)), at_root).busy;
  // A rank may fall behind for a while with what it only receives, since that holds up no other node.
  const double work = segment.busy[Cost::rank_time];
  const double summing = reducing ? pricing.reduction(bytes).seconds() : 0;
  segment.busy[Cost::rank_time] = 0.75 * work + 0.25 * std::min(work, summing);
  // The hops count only NICs, but the first segment has to cross slower links too.
  segment.delay(busiest_link(relaying.busy) - relaying.busy[node_uplinks]);
  // A node that sums for one tree is late with its sends for the others.
  segment.delay(std::min(segments - 1.0, children) * summing);
  segment.longest_round = (reducing ? hop(census.farthest, 0.6 * children) : feed).seconds();
  // Neighbouring segments take different trees, and so hardly bunch.
  Cost cost = pipelined(segment, segments, window, 0.2);
  cost.delay(std::max(0, segments - window) * backlog(pricing, census.farthest, bytes, alongside(at_root, relaying)));
  return cost;
}

/// With more trees than nodes, a node would send several segments in a row to all the others.
bool k_tree_suits(const Scenario& scenario) {
  const int nodes = scenario.placement.by_place().census(Level::node).domains;
  return trees_of(scenario) <= std::max(nodes, 2) && fan_in_fits_scratch(scenario);
}

}  // namespace

Entries k_tree_entries() {
  using enum Collective;
  return serving({bcast, multicast, reduce},
                 {.name = "k_tree",
                  .summary = "Segments alternate between k trees of the nodes. A node has k children in about one of "
                             "them, and a segment enters each group once.",
                  .source = "This project",
                  .rounds = "about 2 + ⌈log_k g⌉ + ⌈log_k w⌉ for groups of w nodes, + s − 1",
                  .bytes = "n through each NIC",
                  .needs = {.commutative = true, .several_nodes = true},
                  .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix, Parameter::segments,
                                 Parameter::window},
                  .follows = Following::nodes_or_groups,
                  .admits = k_tree_suits,
                  .cost = k_tree_cost,
                  .emit = spreading(k_tree_route)});
}

}  // namespace topocoll
