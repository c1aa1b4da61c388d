#include <algorithm>

#include "algorithms/compose/node_map.hpp"

// Each group goes once round the vector, from its own blocks on. In a batch, each of its q nodes has one share and
// sends it to the others, one a step, while it fetches its share of the next batch from the owners. So every NIC sends
// and receives one share a step, a byte enters each group once, and the groups fetch from different owners.

namespace topocoll {
namespace {

/// The batches in which a group shares its own blocks, each node's in so many pieces.
int own_batches(const Scenario& scenario, int nodes) {
  return std::max(1, (2 * scenario.parameters.segments / nodes + 1) / 2);
}

/// A single group has no other batches.
int shares_of(const Scenario& scenario, int nodes, int groups) {
  return groups == 1 ? nodes * own_batches(scenario, nodes) : or_else(scenario.parameters.segments, 1);
}
int carousel_window(const Scenario& scenario) { return or_else(scenario.parameters.window, 14); }

/// The batches after a group's own, in which shares are about as long as the segments.
int foreign_batches(int nodes, int members, int shares) {
  return std::max(1, static_cast<int>((2L * shares * (nodes - members) / nodes / members + 1) / 2));
}

/// One group's way round the vector. Its ranges count from the group's first block.
class Tour {
 public:
  Tour(const Bearings& at, const NodeMap& map, int group)
      : at_(at),
        map_(map),
        members_(map.nodes_of(group)),
        own_(at.blocks.run(map.positions_of(members_.first).first, map.positions_of(members_.end - 1).end)),
        own_batches_(own_batches(at.task, map.nodes())),
        foreign_({own_.size, at.blocks.whole().size - own_.size},
                 size() * foreign_batches(map.nodes(), size(), shares_of(at.task, map.nodes(), map.groups())),
                 at.blocks.unit()) {}

  int size() const { return size_of(members_); }
  int node(int member) const { return members_.first + (member + size()) % size(); }
  std::size_t origin() const { return own_.offset; }
  const Cut& foreign() const { return foreign_; }
  int own_steps() const { return size() * own_batches_; }
  int steps() const { return own_steps() + (size() == map_.nodes() ? 0 : foreign_.parts()); }

  Extent blocks_of(int first, int end) const {
    const Extent blocks = at_.blocks.run(first, end);
    const bool wraps = first < map_.positions_of(members_.first).first;
    return {blocks.offset + (wraps ? at_.blocks.whole().size : 0) - origin(), blocks.size};
  }
  Extent block_of(int owner) const { return blocks_of(map_.positions_of(owner).first, map_.positions_of(owner).end); }
  int owner_at(std::size_t offset) const {
    return map_.node_at(at_.blocks.part_at((origin() + offset) % at_.blocks.whole().size));
  }
  /// What a node has in the batch of this step.
  Extent share(int step, int holder) const {
    if (step < own_steps()) return Cut(block_of(holder), own_batches_, at_.blocks.unit())[step / size()];
    return foreign_[share_fetched_in((step / size() - 1) * size() + holder - members_.first)];
  }
  /// Fetching is one batch ahead.
  int first_fetch() const { return own_steps() - size(); }
  /// A member's shares lie together, so a batch comes from all over the vector and over many links.
  int share_fetched_in(int step) const { return step % size() * batches() + (step - first_fetch()) / size(); }
  int step_that_fetches(int share) const { return first_fetch() + share % batches() * size() + share / batches(); }
  int batches() const { return foreign_.parts() / size(); }

  /// Rounds measure how much of the vector is done, so that they pass at one pace in all groups.
  int round_of(int step) const {
    const long parts = foreign_.parts();
    const long done = std::min(step, own_steps()) * parts / own_batches_ +
                      long{std::max(step - own_steps(), 0)} * (map_.nodes() - size());
    return 1 + static_cast<int>(done * shares_of(at_.task, map_.nodes(), map_.groups()) / (parts * map_.nodes()));
  }

 private:
  const Bearings& at_;
  const NodeMap& map_;
  Run members_;
  Extent own_;
  int own_batches_;
  Cut foreign_;
};

class Carousel {
 public:
  explicit Carousel(const Bearings& at)
      : at_(at),
        map_(at.task, at.nesting),
        node_(map_.node_at(at.position)),
        group_(map_.group_of(node_)),
        tour_(at, map_, group_),
        hop_(std::max(1, carousel_window(at.task) / 2)),
        route_{.rounds = shares_of(at.task, map_.nodes(), map_.groups()) + 2 * hop_ + 3,
               .window = carousel_window(at.task),
               .origin = tour_.origin()} {}

  Route route() && {
    const Run ranks = map_.positions_of(node_);
    for (int position = ranks.first; position < ranks.end; ++position)
      publish(0, position, tour_.blocks_of(position, position + 1));
    for (int other = 1; other < map_.groups(); ++other) supply((group_ + map_.groups() - other) % map_.groups());
    const int member = node_ - tour_.node(0);
    for (int step = 0; step < tour_.steps(); ++step) {
      if (step % tour_.size() == member && step >= tour_.first_fetch() && step + tour_.size() < tour_.steps())
        fetch(step);
      if (step % tour_.size() != 0) swap_shares(step, member);
    }
    return std::move(route_);
  }

 private:
  int rank_on_duty(int node, int turn) const { return at_.rank_at(map_.on_duty(node, turn)); }
  int fetch_round(const Tour& tour, int step) const { return std::max(1, tour.round_of(step) - hop_); }
  bool is_on_duty(int turn) const { return map_.on_duty(node_, turn) == at_.position; }

  /// From one rank of this node to the others.
  void publish(int round, int position, Extent range) {
    if (position != at_.position) return route_.receive(round, at_.rank_at(position), range);
    const Run ranks = map_.positions_of(node_);
    for (int step = 1; step < size_of(ranks); ++step)
      route_.send(round, rank_on_duty(node_, position - ranks.first + step), range);
  }

  /// Sends this node's block to those nodes of another group whose shares it overlaps.
  void supply(int group) {
    const Tour theirs(at_, map_, group);
    const std::size_t start = theirs.block_of(node_).offset;
    theirs.foreign().for_each_piece(theirs.block_of(node_), [&](int share, Extent piece) {
      const int step = theirs.step_that_fetches(share);
      if (is_on_duty(group + share))
        route_.send(fetch_round(theirs, step), rank_on_duty(theirs.node(step), step / theirs.size()),
                    {tour_.block_of(node_).offset + piece.offset - start, piece.size});
    });
  }

  void fetch(int step) {
    const int turn = step / tour_.size();
    const int share = tour_.share_fetched_in(step);
    for (Extent left = tour_.foreign()[share]; left.size > 0 && is_on_duty(turn);) {
      const int owner = tour_.owner_at(left.offset);
      const Extent piece = intersection(left, tour_.block_of(owner));
      route_.receive(fetch_round(tour_, step), rank_on_duty(owner, group_ + share), piece);
      left = {end_of(piece), left.size - piece.size};
    }
    publish(fetch_round(tour_, step) + hop_, map_.on_duty(node_, turn), tour_.foreign()[share]);
  }

  void swap_shares(int step, int member) {
    const int round = tour_.round_of(step) + (map_.groups() > 1 ? hop_ + 1 : 0);
    const int receiver = tour_.node(member + step % tour_.size());
    const int sender = tour_.node(member - step % tour_.size());
    if (is_on_duty(step)) {
      route_.send(round, rank_on_duty(receiver, step), tour_.share(step, node_));
      route_.receive(round, rank_on_duty(sender, step), tour_.share(step, sender));
    }
    publish(round + hop_, map_.on_duty(node_, step), tour_.share(step, sender));
  }

  const Bearings& at_;
  NodeMap map_;
  int node_;
  int group_;
  Tour tour_;
  int hop_;  // the rounds that a message is given before it is passed on
  Route route_;
};

/// All the messages of the busiest node and links, as if they were one round.
Cost carousel_load(const Scenario& scenario, const Pricing& pricing, const NodeCensus& census, int shares) {
  const int nodes = census.nodes.domains;
  const int team = census.largest_team;
  const int others = census.groups - 1;
  const double bytes = scenario.bytes();
  const double steps = team * (own_batches(scenario, nodes) + (others > 0 ? foreign_batches(nodes, team, shares) : 0));
  // A node sends its own block to its group and to each other one, and passes on its shares of the foreign blocks.
  const double sent = bytes_of_blocks(scenario, census.nodes.largest) * (team - 1 + others) +
                      bytes * (nodes - team) / nodes * (team - 1) / team;
  const double fetches = others > 0 ? (nodes + shares / 2.0) / census.smallest_team : 0;
  const double messages =
      std::max(steps + others * (1 + (steps - team * own_batches(scenario, nodes)) / nodes), fetches);
  const double mean = std::max({sent, bytes * (nodes - 1) / nodes, 1.0}) / messages;
  const double of_group = bytes_of_blocks(scenario, census.largest_group * scenario.size() / nodes);
  const int outside = nodes - census.largest_group;
  const double leaving =
      others > 0 ? std::max(of_group * others, bytes * (nodes - census.smallest_team) / nodes) : of_group * outside;
  // Where the groups are not followed, a step takes most of one group's messages to one other.
  const double between = others > 0 ? of_group : std::max(of_group, bytes * 0.4) * census.second_group;
  return as_needed(scenario, pricing, census.traffic(mean, messages, leaving / mean, between / mean)) +
         as_needed(scenario, pricing, census.sharing(bytes / steps, steps));
}

Cost carousel_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const NodeCensus census(scenario, nesting);
  const auto price = [&](const Volley& volley) { return as_needed(scenario, pricing, volley); };
  const int shares = shares_of(scenario, census.nodes.domains, census.groups);
  const int window = carousel_window(scenario);
  const bool fetches = census.groups > 1;
  const double block = bytes_of_blocks(scenario, census.nodes.largest);
  const double longest = std::max(block / own_batches(scenario, census.nodes.domains),
                                  scenario.bytes() / std::max(shares, census.smallest_team));
  const Cost crossing = price(census.traffic(scenario.bytes() / std::max(shares, census.largest_team), 1, 1, 1));
  Cost cost = price(census.sharing(block / census.nodes.largest, census.nodes.largest)) + crossing +
              price(census.sharing(longest));

  const Cost::Loads busy = carousel_load(scenario, pricing, census, shares).busy;
  const double links = busiest_link(busy);
  const double work = busy[Cost::rank_time];
  const double in_node = busy[static_cast<std::size_t>(census.in_node)];
  const bool reducing = reduces(scenario.call.collective);
  const double summing = reducing ? pricing.reduction(scenario.bytes() / census.nodes.largest).seconds() : 0;
  // An allreduce sums in its first half alone.
  const double one_half_after_the_other = scenario.call.collective == Collective::allreduce ? summing + links / 2 : 0;
  const double busiest = std::max(
      {one_half_after_the_other, links - crossing.busy[node_uplinks], work / 2, work - crossing.seconds(), in_node});
  cost.delay(std::max({busiest, crossing.seconds() * (shares - window) / window, 0.0}));
  // Groups of unequal sizes do not keep perfect step.
  if (fetches) cost.delay(0.06 * busy[node_uplinks]);

  // The shares in a window arrive together, and only then are they reduced or passed on.
  const double at_once = std::min(1.0, 1.0 * window / shares);
  const double passing_on = std::max({in_node / 2, reducing ? std::min(links, work) / 5 : 0, std::min(links, summing)});
  cost.delay(at_once * (passing_on + (fetches ? busy[group_pair] : 0)) / 2);
  // Eager shares run ahead of the window, and so more arrive together.
  const bool runs_ahead = (!reducing && census.nodes.largest > 1) || 10 * work < links;
  if (runs_ahead && scenario.bytes() / shares < pricing.eager_limit(census.farthest))
    cost.delay(0.3 * (1 - at_once) * links);
  return cost + block_copies(scenario, pricing, !nesting.in_rank_order());
}

}  // namespace

Entries carousel_entries() {
  using enum Collective;
  return serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter, allreduce},
                 {.name = "carousel",
                  .summary = "The nodes of a group swap shares in turn while they fetch the next ones from other "
                             "groups, and the ranks of a node take turns at its NIC.",
                  .source = "This project",
                  .rounds = "about s + g, which overlap; allreduce twice that",
                  .bytes = "about n through each NIC, and into each group; allreduce twice that",
                  .needs = {.commutative = true, .several_nodes = true},
                  .parameters = {Parameter::levels, Parameter::segments, Parameter::window},
                  .follows = Following::nodes_or_groups,
                  .cost = carousel_cost,
                  .emit = spreading([](const Bearings& at) { return Carousel(at).route(); })});
}

}  // namespace topocoll
