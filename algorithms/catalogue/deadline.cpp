#include <algorithm>

#include "algorithms/compose/node_map.hpp"
#include "algorithms/compose/shapes.hpp"

// A short message is cheap to send and slow to arrive. So every node that has it keeps sending for as long as a send
// can still arrive by a deadline, and the deadline is the earliest at which all nodes are reached. Several ranks of the
// root's node send side by side.

namespace topocoll {
namespace {

/// Times in ticks. The radix says how many sends a rank makes while one message crosses the machine, and nearer hops
/// take their usual fractions of that.
struct Pace {
  explicit Pace(const Scenario& scenario)
      : far(gap * or_else(scenario.parameters.radix, 2)),
        near(std::max(gap, far * 7 / 10)),
        local(std::max(gap, far * 3 / 10)),
        helpers(std::max(1, far / gap / 2)) {}

  /// When a rank of the root's node makes its first send to another node.
  int start_of(int sender, int senders) const { return sender == 0 ? (senders - 1) * gap : local + (sender - 1) * gap; }

  static constexpr int gap = 10;
  int far;
  int near;
  int local;
  int helpers;  ///< the most ranks of the root's node that send
};

struct Edge {
  int depth;
  int sender;  ///< a position
  int node;
};

/// Nodes are reached depth first in the order of their positions, so a branch stays within a group where it can.
class DeadlineTree {
 public:
  DeadlineTree(const Bearings& at, const NodeMap& map, std::span<const int> senders)
      : map_(map), pace_(at.task), home_(map.node_at(at.root)), senders_(senders) {
    int late = pace_.far;
    while (!reaches_all(late)) late *= 2;
    for (int early = 0; late - early > 1;) {
      const int middle = (early + late) / 2;
      (reaches_all(middle) ? late : early) = middle;
    }
    reaches_all(late);
  }

  /// Each sender's are in the order in which it serves them.
  const std::vector<Edge>& edges() const { return edges_; }

 private:
  /// The nodes still to reach, counted round a run of them.
  struct Queue {
    Run ring;
    int next;
    int end;

    int front() const { return ring.first + (next - ring.first) % size_of(ring); }
  };

  /// Sends to the next node if that is in time, and lets it do the same.
  bool serve(Queue& queue, int sender, int depth, int slack) {
    if (queue.next == queue.end) return false;
    const int node = queue.front();
    const bool is_near = map_.groups() > 1 && map_.group_of(node) == map_.group_of(map_.node_at(sender));
    slack -= is_near ? pace_.near : pace_.far;
    if (slack < 0) return false;
    ++queue.next;
    edges_.push_back({depth, sender, node});
    while (serve(queue, map_.positions_of(node).first, depth + 1, slack)) slack -= Pace::gap;
    return true;
  }

  /// The root's own group is kept for the sends that are too late to go far.
  bool reaches_all(int deadline) {
    const Run group = map_.nodes_of(map_.group_of(home_));
    Queue abroad{{0, map_.nodes()}, group.end, group.first + map_.nodes()};
    Queue at_home{group, home_ + 1, home_ + size_of(group)};
    const int senders = static_cast<int>(senders_.size());
    edges_.clear();
    for (int slack = deadline; slack > 0; slack -= Pace::gap)
      for (int index = 0; index < senders; ++index) {
        const int left = slack - pace_.start_of(index, senders);
        if (!serve(abroad, senders_[index], 1, left)) serve(at_home, senders_[index], 1, left);
      }
    return std::ssize(edges_) == map_.nodes() - 1;
  }

  const NodeMap& map_;
  Pace pace_;
  int home_;
  std::span<const int> senders_;
  std::vector<Edge> edges_;
};

Tree tree_in_node(const Scenario& scenario) {
  return {Shape::skewed, or_else(scenario.parameters.node_radix, Pace(scenario).local / Pace::gap + 1)};
}

Route deadline_route(const Bearings& at) {
  const NodeMap map(at.task, at.nesting);
  const Extent whole = at.blocks.whole();
  const Run home = map.positions_of(map.node_at(at.root));
  const auto at_home = [&](int index) { return home.first + (at.root - home.first + index) % size_of(home); };
  std::vector<int> senders(std::min(Pace(at.task).helpers, size_of(home)));
  for (int index = 0; index < std::ssize(senders); ++index) senders[index] = at_home(index);

  Route route;
  const auto add = [&](int round, int sender, int receiver) {
    if (sender == at.position) route.send(round, at.rank_at(receiver), whole);
    if (receiver == at.position) route.receive(round, at.rank_at(sender), whole);
    route.rounds = std::max(route.rounds, round + 1);
  };
  for (const int helper : std::span(senders).subspan(1)) add(0, at.root, helper);
  const DeadlineTree tree(at, map, senders);
  for (const Edge& edge : tree.edges()) add(edge.depth, edge.sender, map.positions_of(edge.node).first);

  // In the root's node, the last tree leaves the helpers out.
  const Run node = map.positions_of(map.node_at(at.position));
  const int skipped = node == home ? static_cast<int>(senders.size()) - 1 : 0;
  const int first = node == home ? at.root : node.first;
  const int distance = (at.position - first + size_of(node)) % size_of(node);
  const auto rank_of = [&](int index) {
    return at.rank_at(node.first + (first - node.first + (index == 0 ? 0 : index + skipped)) % size_of(node));
  };
  const Team team(size_of(node) - skipped, std::max(distance - skipped, 0), rank_of);
  Route last = distance == 0 || distance > skipped ? tree_in_node(at.task).route(team, 0, whole) : Route{};
  last.rounds = tree_in_node(at.task).rounds(at.nesting.lineup().census(Level::node).largest);
  return then(route, last);
}

/// The deadline in gaps, if branches of up to half an average group stay within one.
int estimated_deadline(const Pace& pace, const NodeCensus& census, int senders) {
  const int far = pace.far / Pace::gap;
  const int near = (pace.near + Pace::gap / 2) / Pace::gap;
  const double in_group = census.groups > 1 ? census.nodes.domains / 2.0 / census.groups : 0;
  std::vector<double> branch;  // the nodes that a node covers, by its slack
  branch.reserve(64);
  const auto covers = [&](int slack) { return slack < 0 ? 0 : branch[slack]; };
  const int delay = senders > 1 ? (pace.start_of(senders / 2, senders) + Pace::gap / 2) / Pace::gap : 0;
  double reached = 1;
  for (int slack = 0;; ++slack) {
    const double before = std::max(covers(slack - 1), 1.0);
    branch.push_back(before + covers(slack - (before < in_group ? near : far)));
    reached += senders * covers(slack - delay - far);
    if (reached >= census.nodes.domains) return slack;
  }
}

/// The slowest path has either one hop after many gaps, or as many hops as fit.
Cost deadline_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const NodeCensus census(scenario, nesting);
  const Pace pace(scenario);
  const int ranks = census.nodes.largest;
  const int senders = std::min(pace.helpers, ranks);
  const auto sending = [&](Level level, double messages, double beside = 1) {
    Volley volley = census.traffic(scenario.bytes(), 0, 0, 0);
    volley.level = level;
    volley.sends = messages;
    volley.shared[node_uplinks] = level > Level::node ? messages * beside : 0;
    if (level == Level::machine) volley.shared[group_uplinks] = volley.shared[node_uplinks];
    // Where the groups are not followed, a branch still tends to stay in one.
    if (level == Level::machine && census.groups == 1) {
      volley.shared[group_pair] = census.largest_group / 12.0;
      volley.shared[group_uplinks] = std::max(volley.shared[group_uplinks], 2 * volley.shared[group_pair]);
    }
    return as_needed(scenario, pricing, volley);
  };
  const double start = senders > 1 ? 1.0 * pace.start_of(senders - 1, senders) / Pace::gap : 0;
  const double gaps = estimated_deadline(pace, census, senders) - start - 1.0 * pace.far / Pace::gap;
  const double hop = 1.0 * (census.groups > 1 ? pace.near : pace.far) / Pace::gap;
  const int more_hops = std::max(static_cast<int>(gaps / hop), 0);
  const double most_sends = std::min(std::max(gaps, 0.0) + 1, 1.0 * (census.nodes.domains - 1) / senders);
  const Cost wide = sending(census.farthest, std::max(most_sends, 1.0), senders);
  // A message shares its NIC with those that are sent while it is on its way. In a reduction, they came earlier.
  Cost deep =
      sending(census.farthest, 1 + std::max(gaps - more_hops * hop, 0.0)) + more_hops * sending(census.in_team, 1);
  if (more_hops > 0 && !reduces(scenario.call.collective))
    deep.delay(std::max(0.0, wide.busy[node_uplinks] - wide.busy[Cost::rank_time]));
  Cost cost = slower(wide, deep) + sending(census.in_node, senders - 1);
  if (ranks == 1) return cost;
  return cost + tree_in_node(scenario).cost(scenario, pricing, nesting, {census.in_node, ranks, ranks, 1, 1},
                                            scenario.bytes());
}

/// A rank may hear from a few times as many others as the radix.
bool deadline_fits(const Scenario& scenario) {
  const int children =
      4 * or_else(scenario.parameters.radix, 2) + scenario.parameters.node_radix + rounds_for(scenario.size(), 2);
  return fits_scratch(scenario, scenario.bytes() * children);
}

}  // namespace

Entries deadline_entries() {
  using enum Collective;
  return serving({bcast, multicast, reduce},
                 {.name = "deadline",
                  .summary = "For short messages: every node that has the data goes on sending while a send can still "
                             "arrive in time, and several ranks of the root's node help.",
                  .source = "The LogP broadcast tree, here for a hierarchy",
                  .rounds = "about 1 + log_k m for m nodes, and those in a node",
                  .bytes = "n for each child",
                  .needs = {.commutative = true, .several_nodes = true, .modest = true},
                  .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix},
                  .follows = Following::nodes_or_groups,
                  .admits = deadline_fits,
                  .cost = deadline_cost,
                  .emit = spreading(deadline_route)});
}

}  // namespace topocoll
