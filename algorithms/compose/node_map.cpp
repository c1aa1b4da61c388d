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
  in_node = farthest_in(lineup, Level::node);
  in_team = farthest_in(lineup, teams);
  farthest = farthest_in(lineup, Level::machine);
}

Volley NodeCensus::traffic(double bytes, double messages, double out_of_group, double between_groups) const {
  const double each = messages / nodes.smallest;
  Volley volley{.level = farthest, .bytes = bytes, .sends = each, .arrivals = each};
  volley.shared[node_uplinks] = messages;
  if (farthest <= group_level_) return volley;
  volley.shared[switch_uplinks] = group_level_ == Level::group ? messages * largest_switch_ : out_of_group;
  if (group_level_ != Level::group) return volley;
  volley.shared[group_uplinks] = out_of_group;
  volley.between_groups = between_groups;
  return volley;
}

Volley NodeCensus::sharing(double bytes, double messages) const {
  const double each = messages * (nodes.largest - 1) / nodes.largest;
  Volley volley{.level = in_node, .bytes = bytes, .sends = each, .arrivals = each};
  volley.shared[static_cast<std::size_t>(in_node)] = each * nodes.largest;
  return volley;
}

}  // namespace topocoll
