#pragma once

#include "algorithms/compose/patterns.hpp"

// For algorithms in which a node's ranks take turns at its NIC. Their "groups" are those of the network, or its
// switches where it has one group. All nodes form one group unless the parameters follow that level.

namespace topocoll {

/// The nodes and groups, numbered in order of position.
class NodeMap {
 public:
  NodeMap(const Scenario& scenario, const Nesting& nesting);

  int nodes() const { return node_count_; }
  int groups() const { return group_count_; }
  int node_at(int position) const { return nodes_.index_at(position); }
  int group_of(int node) const { return groups_.index_at(nodes_.start(node)); }
  Run positions_of(int node) const { return nodes_[node]; }
  Run nodes_of(int group) const { return nodes_.touching(groups_[group]); }
  /// The position that serves the node in this turn.
  int on_duty(int node, int turn) const { return nodes_.start(node) + turn % size_of(nodes_[node]); }

 private:
  Domains nodes_;
  Domains groups_;
  int node_count_;
  int group_count_;
};

/// What cost formulas need of such a map.
class NodeCensus {
 public:
  NodeCensus(const Scenario& scenario, const Nesting& nesting);

  /// Every node sends and gets so many messages. The other two numbers count those that leave the largest group, and
  /// those from it to one other, whether or not the groups are followed.
  Volley traffic(double bytes, double messages, double out_of_group, double between_groups) const;
  /// The ranks of a node take turns at publishing so many messages to the others.
  Volley sharing(double bytes, double messages = 1) const;

  Census nodes;
  int groups = 1;    ///< that are followed
  int largest_team;  ///< nodes in one of those
  int smallest_team;
  int largest_group;    ///< nodes in a group, followed or not
  double second_group;  ///< nodes in the largest but one
  Level in_node;        ///< the farthest that a message travels in a node,
  Level in_team;        ///< in a group that is followed,
  Level farthest;       ///< and at all

 private:
  Level group_level_;
  int largest_switch_;
  double part_to_one_switch_;  // of what a node sends to all that it exchanges with
};

}  // namespace topocoll
