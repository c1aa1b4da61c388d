#pragma once

#include <string>
#include <vector>

#include "topology/group_level.hpp"
#include "topology/network.hpp"

namespace topocoll {

/// Switches in any number of levels, as Slurm and InfiniBand describe them. There may be several roots, and a switch
/// may have several parents.
class SwitchTree {
 public:
  struct Switch {
    std::string name;
    std::vector<int> parents;
    std::vector<std::string> hosts;
  };

  int add(std::string name);
  int size() const { return static_cast<int>(switches_.size()); }
  Switch& operator[](int index) { return switches_[index]; }

  /// Switches of which each is a child of the next, and the last a child of the first; empty if there are none.
  std::vector<int> find_cycle() const;

  /// Keeps the switches that have hosts. Those that share an ancestor at the group's level form one group, which is
  /// named after the first such ancestor. A host on several switches belongs to the first.
  Network to_network(GroupLevel level) const;

 private:
  /// For each switch with hosts, the ancestor that stands for its group.
  std::vector<int> group_heads(int height) const;

  std::vector<Switch> switches_;
};

}  // namespace topocoll
