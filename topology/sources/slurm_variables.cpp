#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/sources/hostlist.hpp"
#include "topology/sources/node_clues.hpp"
#include "topology/sources/switch_tree.hpp"

namespace topocoll {
namespace {

/// SLURM_TOPOLOGY_ADDR, taken apart.
struct SlurmAddress {
  std::vector<std::string_view> switches;  ///< hostlists, from the top down
  std::string_view node;
};

SlurmAddress parse_slurm_address(const NodeClues& clues) {
  std::string_view rest = clues.slurm_address;
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("SLURM_TOPOLOGY_ADDR on {} is {}, {}", clues.host, quote(clues.slurm_address), cause));
  };
  if (rest.empty()) throw InputError(fmt::format("SLURM_TOPOLOGY_ADDR is not set on {}", clues.host));
  if (std::ranges::count(rest, '.') != std::ranges::count(clues.slurm_pattern, '.'))
    fail(fmt::format("which has other fields than its pattern {}", quote(clues.slurm_pattern)));

  SlurmAddress address;
  while (rest.find('.') != std::string_view::npos)
    if (const std::string_view field = take_until(rest, "."); !field.empty()) address.switches.push_back(field);
  if (address.switches.empty()) fail("which names no switch");
  address.node = rest;
  return address;
}

/// Merges the nodes' addresses into one tree.
class AddressTree {
 public:
  void add(const std::string& host, const SlurmAddress& address) {
    const std::vector<int>* above = nullptr;
    for (const std::string_view field : address.switches) {
      const std::vector<int>& level = switches_in(field);
      if (above && joined_.emplace(&level, above).second) {
        std::vector<int>& parents = tree_[level.front()].parents;
        parents.insert(parents.end(), above->begin(), above->end());
      }
      above = &level;
    }
    tree_[switches_in(address.switches.back()).front()].hosts.push_back(host);
  }

  Network to_network(GroupLevel level) const { return tree_.to_network(level); }

 private:
  const std::vector<int>& switches_in(std::string_view field) {
    const auto [entry, is_new] = switches_in_field_.try_emplace(field);
    if (!is_new) return entry->second;
    const Where where{"SLURM_TOPOLOGY_ADDR"};
    for (std::string& name : hostlists_.expand(field, where)) {
      const auto [known, is_first] = index_of_name_.try_emplace(name, tree_.size());
      if (is_first) tree_.add(std::move(name));
      entry->second.push_back(known->second);
    }
    if (entry->second.empty()) where.fail(fmt::format("{} names no switch", quote(field)));
    return entry->second;
  }

  SwitchTree tree_;
  HostlistExpander hostlists_;
  std::unordered_map<std::string, int> index_of_name_;
  std::unordered_map<std::string_view, std::vector<int>> switches_in_field_;
  std::set<std::pair<const std::vector<int>*, const std::vector<int>*>> joined_;
};

}  // namespace

Network network_from_slurm_variables(std::span<const NodeClues> nodes, GroupLevel level) {
  AddressTree tree;
  // Slurm's name for a node need not be its host name, but it is the node's alone.
  std::unordered_map<std::string_view, std::string_view> host_of_node;
  for (const NodeClues& node : nodes) {
    const SlurmAddress address = parse_slurm_address(node);
    if (const auto [first, is_new] = host_of_node.try_emplace(address.node, node.host); !is_new)
      throw InputError(fmt::format("{} and {} both have the SLURM_TOPOLOGY_ADDR of {}, so the launcher copied it",
                                   first->second, node.host, address.node));
    tree.add(node.host, address);
  }
  return tree.to_network(level);
}

}  // namespace topocoll
