#include "algorithms/compose/freight.hpp"
#include "algorithms/compose/personal.hpp"

namespace topocoll {
namespace {

/// How the positions form teams and drops; see FreightPlan.
struct Teams {
  const Tier* tier;  ///< null for even runs of positions
  Stage within;      ///< the largest team, divided into its members
  int count;
  int smallest;
  int shares;  ///< drops in a team
};

/// Drops are cut small enough that every member of a team has one to carry.
template <Level level>
Teams domains_as_teams(const Scenario& scenario) {
  const Lineup& lineup = scenario.placement.by_place();
  const Census& census = lineup.census(level);
  const Tier* tier = lineup.tier(level);
  return {tier,
          {tier ? tier->level : level, census.largest, census.largest, 1, 1},
          census.domains,
          census.smallest,
          (census.largest + census.domains - 1) / census.domains};
}

/// Every rank is a drop of its own, which saves the third round.
Teams rows_as_teams(const Scenario& scenario) {
  const int radix = std::max(scenario.parameters.radix, 2);
  const int count = (scenario.size() + radix - 1) / radix;
  const int largest = (scenario.size() + count - 1) / count;
  return {nullptr, Nesting(scenario).stage(largest, largest), count, scenario.size() / count, largest};
}

FreightPlan plan_for(const Teams& teams, int ranks) {
  if (teams.tier) return {teams.tier->starts, teams.shares};
  std::vector<int> starts;
  for (long team = 0; team <= teams.count; ++team) starts.push_back(static_cast<int>(ranks * team / teams.count));
  return {starts, teams.shares};
}

Cost aggregated_cost(const Scenario& scenario, const Pricing& pricing, const Teams& teams) {
  const Nesting nesting(scenario);
  const int ranks = scenario.size();
  const double block = priced_block(scenario);
  const int team = teams.within.size;
  const int drop = (team + teams.shares - 1) / teams.shares;
  const auto among = [&](int members, double bytes_of_each) {
    return pricing.round(nesting.exchange({teams.within.level, members, members, 1, 1}, bytes_of_each / members));
  };

  // The links carry what they would in a direct exchange, and the members of the smallest team send most often.
  Volley haul = nesting.shift(1, block * team * drop, ranks - 1).by_one_in(team * drop);
  const int drops = std::min(teams.count * teams.shares, ranks);
  const int most_sends = (drops + teams.smallest - 1) / teams.smallest - (teams.smallest == 1 ? 1 : 0);
  const int most_arrivals = (teams.count - 1) / std::max(teams.smallest / teams.shares, 1) + (drop > 1 ? 1 : 0);
  Cost cost = among(team, block * ranks) + ranks * pricing.copy(block) + among(drop, block * ranks);
  if (teams.count > 1) {
    Volley of_smallest = haul;
    of_smallest.sends = most_sends;
    of_smallest.arrivals = most_arrivals;
    of_smallest.bytes = block * teams.smallest * drop;
    haul.sends = haul.arrivals = 1.0 * (ranks - team) / team / drop;
    cost += slower(pricing.round(haul), pricing.round(of_smallest));
  }
  if (drop > 1) cost += teams.count * pricing.copy(block * team);
  if (!nesting.in_rank_order()) cost += 2 * ranks * pricing.copy(block);
  if (has_common_size(scenario.call.collective)) return cost;
  return cost + among(team, 1.0 * count_bytes * ranks) + among(drop, 1.0 * count_bytes * ranks) +
         replanning(pricing, 2.0 * ranks);
}

Entries aggregating(Algorithm algorithm, Teams (*teams_of)(const Scenario&)) {
  const auto plan_of = [=](const Task& task) { return plan_for(teams_of(task), task.size()); };
  algorithm.cost = [=](const Scenario& scenario, const Pricing& pricing) {
    return aggregated_cost(scenario, pricing, teams_of(scenario));
  };
  algorithm.emit = [=](Builder& b, const Task& task) { ship_freight(b, task, plan_of(task)); };
  const Entries for_equal_counts = serving({Collective::alltoall}, algorithm);
  algorithm.emit_counts = [=](Builder& b, const Task& task) { return exchange_freight_counts(b, task, plan_of(task)); };
  return for_equal_counts + serving({Collective::alltoallv, Collective::alltoallw}, algorithm);
}

}  // namespace

Entries aggregated_entries() {
  return aggregating({.name = "node_aggregated",
                      .summary = "One message for each pair of nodes, with all ranks of a node carrying a share.",
                      .source = "Classic, here for unequal nodes",
                      .rounds = "3, after 1 of counts where they vary",
                      .bytes = "about n in each round",
                      .needs = {.several_nodes = true}},
                     domains_as_teams<Level::node>) +
         aggregating(
             {.name = "group_aggregated",
              .summary = "A group pools its blocks, and each of its ranks carries about one message to another.",
              .source = "Classic, here for unequal groups",
              .rounds = "3, after 1 of counts where they vary",
              .bytes = "about n in each round",
              .needs = {.several_groups = true}},
             domains_as_teams<Level::group>) +
         aggregating({.name = "grid",
                      .summary = "Rows of k neighbours pool their blocks, and send one message to each rank.",
                      .source = "Classic, here for any p and k",
                      .rounds = "2, after 1 of counts where they vary",
                      .bytes = "about n in each round",
                      .parameters = {Parameter::radix}},
                     rows_as_teams);
}

}  // namespace topocoll
