#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "topology/graph.hpp"
#include "topology/group_level.hpp"

namespace topocoll {

/// The name of the only group, or the only switch, of a network that has no such level.
constexpr std::string_view whole_network = "all";

/// The machine's graph, with its groups, switches and hosts found by name. Every source builds one.
class Network {
 public:
  /// A network with no structure: it lists no host, and any host is on its one switch.
  static Network flat();
  bool is_flat() const { return is_flat_; }

  const Graph& graph() const { return graph_; }
  Graph& graph() { return graph_; }

  /// A switch's name need only be unique in its group. Adds the switch, and the group, if new.
  Graph::Id add_switch(std::string_view group, std::string_view name);
  /// For a source that has just two levels, of which the user may choose either as the group, or neither.
  Graph::Id add_switch(GroupLevel level, std::string_view parent, std::string_view leaf) {
    return add_switch(level.group_name(parent, leaf), level.switch_name(parent, leaf));
  }
  Graph::Id find_switch(std::string_view group, std::string_view name) const;

  /// Returns the host, and whether it is new. A host that is not new stays on its first switch.
  std::pair<Graph::Id, bool> add_host(std::string_view name, Graph::Id network_switch);
  bool has_host(std::string_view name) const;
  /// Ignores letter case. Without an exact match, takes the one host with the same name before the first dot.
  /// Returns `Graph::none` if there is no such host, and `ambiguous` if there are several.
  Graph::Id find_host(std::string_view name) const;
  static constexpr Graph::Id ambiguous = -2;

  /// In the order in which they were added.
  const std::vector<Graph::Id>& hosts() const { return hosts_; }
  Graph::Id switch_of(Graph::Id host) const { return graph_[host].parent; }
  Graph::Id group_of(Graph::Id part) const { return graph_.enclosing(part, Graph::Kind::group); }

 private:
  Graph graph_;
  bool is_flat_ = false;
  std::vector<Graph::Id> hosts_;
  std::map<std::string, Graph::Id, std::less<>> groups_;
  std::map<std::pair<Graph::Id, std::string>, Graph::Id> switches_;
  std::unordered_map<std::string, Graph::Id> hosts_by_name_;
  std::unordered_map<std::string, Graph::Id> qualified_hosts_by_short_name_;
};

}  // namespace topocoll
