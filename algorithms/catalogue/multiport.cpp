#include <algorithm>

#include "algorithms/compose/doubling.hpp"
#include "algorithms/compose/node_map.hpp"

// A rank can start only a few messages while one crosses the network, but a node has many ranks. So the nodes double
// only until they form teams. Then each of a node's lanes hears from other teams, and the lanes pool what they heard.

namespace topocoll {
namespace {

struct Ports {
  explicit Ports(const Scenario& scenario, const Census& nodes)
      : radix(or_else(scenario.parameters.radix, 2)),
        node_radix(or_else(scenario.parameters.node_radix, 2)),
        team_size(divided_up(nodes.domains, std::min(nodes.smallest * (radix - 1) + 1, nodes.domains))),
        teams(divided_up(nodes.domains, team_size)),
        lanes(std::min(nodes.smallest, teams - 1)) {}

  int radix;
  int node_radix;
  int team_size;
  int teams;
  int lanes;  ///< in every node, so that all add in the same order
};

/// One rank's part in a round. It tells what it knows, and then knows what it heard.
struct Hearing {
  struct Source {
    int rank;       ///< which may be its own
    Run positions;  ///< which go on past the last one, if they wrap around
  };
  std::vector<int> listeners{};
  std::vector<Source> sources{};  ///< in order; with none, it knows what it did
  int turn = 0;                   ///< of this rank among those that hear from the same parts
};

class MultiportRounds {
 public:
  explicit MultiportRounds(const Bearings& at)
      : at_(at),
        map_(at.task, at.nesting),
        ports_(at.task, at.nesting.lineup().census(Level::node)),
        node_(map_.node_at(at.position)),
        lane_(lanes_of(node_).mine()),
        teams_(Level::machine, Domains(nullptr), {0, map_.nodes()}, ports_.teams, node_),
        sums_(at.task.call.collective == Collective::allreduce) {}

  /// Where this rank's view of the vector starts.
  int first_position() const { return sums_ ? 0 : positions_of(teams_[teams_.mine()]).first; }

  std::vector<Hearing> rounds() && {
    rounds_.push_back(followers_to_lane());
    double_in_node([&](Run lanes) { return Run{position_of(node_, lanes.first), position_of(node_, lanes.end)}; });
    double_within(
        teams_[teams_.mine()], ports_.team_size, ports_.radix, node_, [&](int node) { return rank_of(node, lane_); },
        [&](Run nodes) { return positions_of(nodes); });
    rounds_.push_back(between_teams());
    double_in_node([&](Run lanes) { return positions_of_teams(teams_dealt_to(lanes)); });
    if (!leads()) std::fill(rounds_.begin() + 1, rounds_.end(), Hearing{});
    rounds_.push_back(lane_to_followers());
    return std::move(rounds_);
  }

 private:
  /// A lane is a run of a node's positions, led by the first.
  Split lanes_of(int node) const {
    return {Level::node, Domains(nullptr), map_.positions_of(node), ports_.lanes, at_.position};
  }
  int position_of(int node, int lane) const { return lanes_of(node)[lane].first; }
  int rank_of(int node, int lane) const { return at_.rank_at(position_of(node, lane)); }
  bool leads() const { return position_of(node_, lane_) == at_.position; }
  Run positions_of(Run nodes) const {
    return {map_.positions_of(nodes.first).first, map_.positions_of(nodes.end - 1).end};
  }
  Run positions_of_teams(Run teams) const {
    const auto start_of = [&](int team) {
      return positions_of(teams_[team % ports_.teams]).first + team / ports_.teams * at_.task.size();
    };
    return {start_of(teams.first), start_of(teams.end)};
  }

  /// The teams that a team deals among its lanes. Sums need one order everywhere; blocks must not arrive twice.
  Run heard_by(int team) const { return sums_ ? Run{0, ports_.teams} : Run{team + 1, team + ports_.teams}; }
  Split deal_of(int team) const {
    return {Level::machine, Domains(nullptr), heard_by(team), ports_.lanes, heard_by(team).first};
  }
  Run teams_dealt_to(Run lanes) const {
    const Split deal = deal_of(teams_.mine());
    return {deal[lanes.first].first, deal[lanes.end - 1].end};
  }
  /// In the other team.
  int lane_that_hears_us(int team) const {
    return deal_of(team).part_at(teams_.mine() + (holds(heard_by(team), teams_.mine()) ? 0 : ports_.teams));
  }

  Hearing followers_to_lane() const {
    if (!leads()) return {.listeners = {rank_of(node_, lane_)}};
    Hearing hearing;
    for (int position = at_.position; position < position_of(node_, lane_ + 1); ++position)
      hearing.sources.push_back({at_.rank_at(position), {position, position + 1}});
    return hearing;
  }

  Hearing lane_to_followers() const {
    const Hearing::Source lane{rank_of(node_, lane_), {first_position(), first_position() + at_.task.size()}};
    if (!leads()) return {.sources = {lane}};
    return {.listeners = at_.team().ranks(at_.position + 1, position_of(node_, lane_ + 1))};
  }

  /// Recursive doubling in a run of members, in as many rounds as the `widest` such run needs.
  void double_within(Run members, int widest, int radix, int member, const auto& rank_of_member, const auto& known_to) {
    const std::vector<Split> splits = even_splits(Level::machine, Domains(nullptr), members, widest, radix, member);
    // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile std::views::reverse
    for (auto split = splits.rbegin(); split != splits.rend(); ++split) {
      const Doubling doubling(*split, Domains(nullptr), member);
      Hearing& hearing = rounds_.emplace_back(Hearing{.turn = split->mine()});
      for (const Run listener : doubling.listeners()) hearing.listeners.push_back(rank_of_member(listener.first));
      for (int part = 0; part < split->parts(); ++part)
        hearing.sources.push_back({rank_of_member(doubling.informant(part).first), known_to((*split)[part])});
    }
  }

  void double_in_node(const auto& known_to) {
    double_within(
        {0, ports_.lanes}, ports_.lanes, ports_.node_radix, lane_, [&](int lane) { return rank_of(node_, lane); },
        known_to);
  }

  /// The lane that hears from a team also tells it.
  Hearing between_teams() const {
    const Doubling doubling(teams_, Domains(nullptr), node_);
    const Run teams = teams_dealt_to({lane_, lane_ + 1});
    Hearing hearing{.turn = sums_ ? teams_.mine() : 0};
    for (int counted = teams.first; counted < teams.end; ++counted) {
      const int team = counted % ports_.teams;
      const int lane = lane_that_hears_us(team);
      if (team != teams_.mine())
        for (const Run listener : doubling.listeners_in(team))
          hearing.listeners.push_back(rank_of(listener.first, lane));
      hearing.sources.push_back(
          {rank_of(doubling.informant(team).first, lane), positions_of_teams({counted, counted + 1})});
    }
    if (!hearing.listeners.empty())
      std::rotate(hearing.listeners.begin(), hearing.listeners.begin() + hearing.turn % std::ssize(hearing.listeners),
                  hearing.listeners.end());
    return hearing;
  }

  const Bearings& at_;
  NodeMap map_;
  Ports ports_;
  int node_;
  int lane_;
  Split teams_;  // of the nodes
  bool sums_;
  std::vector<Hearing> rounds_;
};

Route multiport_allgather(const Bearings& at) {
  MultiportRounds rounds(at);
  const int origin = rounds.first_position();
  const auto blocks_of = [&](Run positions) { return at.blocks.run_from(origin, positions.first, positions.end); };
  Route route{.origin = at.blocks[origin].offset};
  Run known{at.position, at.position + 1};
  const std::vector<Hearing> all = std::move(rounds).rounds();
  for (const Hearing& hearing : all) {
    const int round = route.rounds++;
    if (route.rounds == std::ssize(all)) known = {origin, origin + at.task.size()};
    for (const int listener : hearing.listeners) route.send(round, listener, blocks_of(known));
    // Reversed, these are sends, and no rank should be everyone's last.
    for (std::size_t step = 1; step <= hearing.sources.size(); ++step) {
      const auto& [rank, positions] = hearing.sources[(hearing.turn + step) % hearing.sources.size()];
      if (rank != at.task.rank) route.receive(round, rank, blocks_of(positions));
    }
    if (!hearing.sources.empty())
      known = {hearing.sources.front().positions.first, hearing.sources.back().positions.end};
  }
  return route;
}

/// Adds the sources from left to right, and gives where the sum is.
Slice add_up(Builder& b, std::span<const Hearing::Source> sources, int own_rank, Slice own, Slice sum) {
  Slice so_far = sources.front().rank == own_rank ? own : sum;
  if (so_far == sum) b.recv(sources.front().rank, sum);
  for (const Hearing::Source& source : sources.subspan(1)) {
    source.rank == own_rank ? b.reduce(sum, so_far, own) : b.reduce(sum, so_far, from(source.rank));
    so_far = sum;
  }
  return so_far;
}

void multiport_allreduce(Builder& b, const Task& task) {
  with_bearings(task, [&](const Bearings& at) {
    const std::vector<Hearing> rounds = MultiportRounds(at).rounds();
    const auto hears = [&](const Hearing& hearing) {
      return std::ranges::any_of(hearing.sources, [&](const auto& source) { return source.rank != task.rank; });
    };
    // Output and scratch take turns, so that no sum overwrites what is still being sent.
    auto sums_left = std::ranges::count_if(rounds, hears);
    const std::array<Slice, 2> sums{
        {{Buffer::output, 0, task.call.bytes}, b.scratch(sums_left > 1 ? task.call.bytes : 0)}};
    Slice known{Buffer::input, 0, task.call.bytes};
    for (const Hearing& hearing : rounds) {
      b.send(hearing.listeners, known);
      if (hears(hearing)) known = add_up(b, hearing.sources, task.rank, known, sums[--sums_left % 2]);
      b.next_round();
    }
  });
}

class MultiportPrices {
 public:
  MultiportPrices(const Scenario& scenario, const Pricing& pricing)
      : scenario_(scenario),
        pricing_(pricing),
        nesting_(scenario),
        nodes_(nesting_.lineup().census(Level::node)),
        ports_(scenario, nodes_),
        ranks_in_node_(divided_up(scenario.size(), nodes_.domains)) {}

  Cost total() const {
    const Cost in_teams = doubling(ports_.team_size, ports_.radix, ranks_in_node_, [&](int parts, int part, int spare) {
      return between_nodes(parts, part, spare).by_one_in(1.0 * ranks_in_node_ / ports_.lanes);
    });
    Volley dealt =
        between_nodes(ports_.teams, ports_.team_size,
                      nodes_.domains % ports_.team_size != 0 ? divided_up(ports_.teams, ports_.team_size) : 0)
            .by_one_in(ranks_in_node_);
    dealt.sends = divided_up(static_cast<int>(dealt.sends), ports_.lanes);
    dealt.arrivals = divided_up(ports_.teams - (sums() ? 0 : 1), ports_.lanes);
    const auto in_lanes = [&](int parts, int /*part*/, int spare) { return in_node(parts - 1 + spare, parts - 1); };
    return with_followers() +
           doubling(ports_.lanes, ports_.node_radix, divided_up(nodes_.largest, ports_.lanes), in_lanes) + in_teams +
           price(dealt, ports_.team_size * ranks_in_node_) +
           doubling(ports_.lanes, ports_.node_radix, scenario_.size() / ports_.lanes, in_lanes) + copies();
  }

 private:
  bool sums() const { return scenario_.call.collective == Collective::allreduce; }

  /// A round whose messages tell of so many ranks.
  Cost price(Volley volley, int ranks) const {
    volley.bytes = sums() ? scenario_.bytes() : bytes_of_blocks(scenario_, std::min(ranks, scenario_.size()));
    volley.published = true;
    volley.reduced = sums();
    return sums() ? pricing_.round(volley) : as_needed(scenario_, pricing_, volley);
  }

  /// Among members that each start with the news of so many ranks. A smaller part has spare members to tell.
  Cost doubling(int members, int radix, int ranks, const auto& volley_of) const {
    Cost cost;
    for (int depth = rounds_for(members, radix); depth > 0; --depth) {
      const int parts = parts_for(members, depth, radix);
      const int part = divided_up(members, parts);
      cost += price(volley_of(parts, part, divided_up(members % parts, members / parts)), part * ranks);
      members = part;
    }
    return cost;
  }

  Volley between_nodes(int parts, int part, int spare) const {
    const int ranks = part * ranks_in_node_;
    Volley volley = nesting_.exchange(
        {farthest(Level::machine), parts, std::min(parts * ranks, scenario_.size()), ranks, ranks}, 0);
    volley.shared[node_uplinks] = ranks_in_node_ * (volley.sends += spare);
    return volley;
  }

  Volley in_node(int sends, int arrivals) const {
    Volley volley{.level = farthest(Level::node), .sends = 1.0 * sends, .arrivals = 1.0 * arrivals};
    volley.shared[static_cast<std::size_t>(volley.level)] = std::max(sends, arrivals) * ports_.lanes;
    return volley;
  }

  Level farthest(Level level) const {
    const Tier* tier = nesting_.lineup().tier(level);
    return tier ? tier->level : level;
  }

  Cost with_followers() const {
    const int followers = divided_up(nodes_.largest, ports_.lanes) - 1;
    return price(in_node(0, followers), 1) + price(in_node(followers, 0), scenario_.size());
  }

  /// Blocks that wrap around the end of the vector pass through scratch.
  Cost copies() const {
    return sums() ? Cost{}
                  : block_copies(scenario_, pricing_, !nesting_.in_rank_order()) + pricing_.copy(scenario_.bytes());
  }

  const Scenario& scenario_;
  const Pricing& pricing_;
  Nesting nesting_;
  const Census& nodes_;
  Ports ports_;
  int ranks_in_node_;
};

Cost multiport_cost(const Scenario& scenario, const Pricing& pricing) {
  return MultiportPrices(scenario, pricing).total();
}

/// A rank hears the whole vector from its followers, or from a round's other parts, at once.
bool multiport_fits(const Scenario& scenario) {
  const int widest = std::max({scenario.parameters.radix, scenario.parameters.node_radix,
                               scenario.placement.by_place().census(Level::node).largest});
  return fits_scratch(scenario, scenario.bytes() * widest);
}

}  // namespace

Entries multiport_entries() {
  using enum Collective;
  Algorithm multiport{
      .name = "multiport",
      .summary = "Recursive doubling whose last round between nodes is dealt among their ranks, which then pool it.",
      .source = "This project",
      .rounds = "⌈log_k (m/r)⌉ between m nodes of r ranks, and twice those in a node",
      .bytes = "about n through each NIC",
      .needs = {.commutative = true, .several_nodes = true},
      .parameters = {Parameter::radix, Parameter::node_radix},
      .admits = multiport_fits,
      .cost = multiport_cost,
      .emit = spreading(multiport_allgather)};
  const Entries for_blocks = serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter}, multiport);
  multiport.bytes = "n (k − 1) a round";
  multiport.needs.commutative = false;
  multiport.emit = multiport_allreduce;
  return for_blocks + serving({allreduce}, multiport);
}

}  // namespace topocoll
