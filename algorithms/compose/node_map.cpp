#include "algorithms/compose/node_map.hpp"

#include <algorithm>

namespace topocoll {
namespace {

Level level_of_groups(const Lineup& lineup) {
  return lineup.census(Level::group).domains > 1 ? Level::group : Level::network_switch;
}

Level level_of_teams(const Scenario& scenario, const Lineup& lineup) {
  const Level level = level_of_groups(lineup);
  return scenario.parameters.levels >= (level == Level::group ? Levels::group : Levels::all) ? level : Level::machine;
}

int most_nodes_in(const Lineup& lineup, Level level) {
  return lineup.census(level).widest[static_cast<std::size_t>(Level::node)];
}

Level farthest_in(const Lineup& lineup, Level level) { return lineup.tier(level) ? lineup.tier(level)->level : level; }

}  // namespace

NodeMap::NodeMap(const Scenario& scenario, const Nesting& nesting)
    : nodes_(nesting.domains(Level::node)),
      groups_(nesting.domains(level_of_teams(scenario, nesting.lineup()))),
      node_count_(nodes_.index_at(scenario.size() - 1) + 1),
      group_count_(groups_.index_at(scenario.size() - 1) + 1) {}

NodeCensus::NodeCensus(const Scenario& scenario, const Nesting& nesting) {
  const Lineup& lineup = nesting.lineup();
  const Level teams = level_of_teams(scenario, lineup);
  nodes = lineup.census(Level::node);
  groups = lineup.census(teams).domains;
  largest_team = most_nodes_in(lineup, teams);
  smallest_team = std::max(1, lineup.census(teams).smallest / nodes.largest);
  group_level_ = level_of_groups(lineup);
  largest_group = most_nodes_in(lineup, group_level_);
  largest_switch_ = most_nodes_in(lineup, Level::network_switch);
  const auto second_of = [&](Level level, int most) {
    return 1.0 * most * lineup.census(level).second / lineup.census(level).largest;
  };
  second_group = second_of(group_level_, largest_group);
  const double second_switch = second_of(Level::network_switch, largest_switch_);
  part_to_one_switch_ = (groups > 1 ? second_switch : std::max(second_switch, second_group)) / largest_team;
  in_node = farthest_in(lineup, Level::node);
  in_team = farthest_in(lineup, teams);
  farthest = farthest_in(lineup, Level::machine);
}

Volley NodeCensus::traffic(double bytes, double messages, double out_of_group, double between_groups) const {
  const double each = messages / nodes.smallest;
  Volley volley{.level = farthest, .bytes = bytes, .sends = each, .arrivals = each};
  volley.shared[node_uplinks] = messages;
  if (farthest <= group_level_) return volley;
  if (group_level_ != Level::group) {
    volley.shared[switch_uplinks] = out_of_group;
    volley.shared[switch_pair] = between_groups;
    return volley;
  }
  volley.shared[switch_uplinks] = messages * largest_switch_;
  volley.shared[switch_pair] = messages * largest_switch_ * part_to_one_switch_;
  volley.shared[group_uplinks] = out_of_group;
  volley.shared[group_pair] = between_groups;
  return volley;
}

Volley NodeCensus::sharing(double bytes, double messages) const {
  const double each = messages * (nodes.largest - 1) / nodes.largest;
  Volley volley{.level = in_node, .bytes = bytes, .sends = each, .arrivals = each};
  volley.shared[static_cast<std::size_t>(in_node)] = each * nodes.largest;
  return volley;
}

}  // namespace topocoll
