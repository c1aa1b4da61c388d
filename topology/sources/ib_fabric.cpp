#include "topology/sources/ib_fabric.hpp"

#include <algorithm>
#include <array>
#include <queue>

#include <fmt/core.h>

#include "topology/sources/switch_tree.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {
namespace {

/// An adapter describes itself as "host device", unless nobody named it or it is a SHARP node inside a switch.
std::string_view host_of_adapter(std::string_view description) {
  constexpr std::array<std::string_view, 4> vendor_words{"mellanox", "technologies", "aggregation", "infiniband"};
  const std::string_view first_word = take_word(description);
  while (!description.empty())
    if (std::ranges::find(vendor_words, lower_case(take_word(description))) != vendor_words.end()) return {};
  const bool is_unnamed = first_word == "localhost" || first_word.starts_with("localhost.");
  return is_unnamed || !is_host_name(first_word) ? std::string_view() : first_word;
}

/// A managed switch describes itself as "MF0;name:model/unit".
std::string_view name_in_description(std::string_view description) {
  if (!description.starts_with("MF0;")) return trim(description);
  description.remove_prefix(4);
  return trim(take_until(description, ":"));
}

}  // namespace

void IbFabric::add_cable(const Device& a, const Device& b) {
  ++cable_count_;
  add_cable_end(a, b);
  add_cable_end(b, a);
}

void IbFabric::add_cable_end(const Device& near, const Device& far) {
  if (!near.is_switch) return;
  Switch& its = switches_[near.guid];
  if (its.description.empty()) its.description = near.description;
  if (far.is_switch)
    its.neighbours.insert(far.guid);
  else if (const std::string_view host = host_of_adapter(far.description); !host.empty())
    its.hosts.insert(host);
}

std::map<std::uint64_t, std::string> IbFabric::switch_names() const {
  constexpr std::size_t longest_description = 64;  // as InfiniBand has it
  const auto name_of_switch = [](const Switch& its) {
    return trim(name_in_description(its.description).substr(0, longest_description));
  };
  std::map<std::string_view, int> uses;
  for (const auto& [guid, its] : switches_) ++uses[name_of_switch(its)];
  std::map<std::uint64_t, std::string> names;
  for (const auto& [guid, its] : switches_) {
    const std::string_view name = name_of_switch(its);
    names[guid] = uses[name] == 1 && !name.empty() ? std::string(name) : fmt::format("S-{:016x}", guid);
  }
  return names;
}

std::map<std::uint64_t, int> IbFabric::heights() const {
  std::map<std::uint64_t, int> height;
  std::queue<std::uint64_t> frontier;
  for (const auto& [guid, its] : switches_) {
    // A spine can carry a management host or two. It has fewer of them than leaves, and is not taken for a leaf.
    const auto has_hosts = [&](std::uint64_t other) { return !switches_.at(other).hosts.empty(); };
    if (its.hosts.empty() || std::ssize(its.hosts) < std::ranges::count_if(its.neighbours, has_hosts)) continue;
    height[guid] = 0;
    frontier.push(guid);
  }
  for (; !frontier.empty(); frontier.pop())
    for (const std::uint64_t neighbour : switches_.at(frontier.front()).neighbours)
      if (height.try_emplace(neighbour, height[frontier.front()] + 1).second) frontier.push(neighbour);
  return height;
}

Network IbFabric::to_network(GroupLevel level) const {
  // In the order of names, so that hosts with the same leaves on several rails all belong to the same one.
  const std::map<std::uint64_t, std::string> names = switch_names();
  std::map<std::string_view, std::uint64_t> guid_by_name;
  for (const auto& [guid, name] : names) guid_by_name[name] = guid;
  SwitchTree tree;
  std::map<std::uint64_t, int> index;
  for (const auto& [name, guid] : guid_by_name) index[guid] = tree.add(std::string(name));

  std::map<std::uint64_t, int> height = heights();
  for (const auto& [guid, its] : switches_) {
    SwitchTree::Switch& entry = tree[index[guid]];
    entry.hosts.insert(entry.hosts.end(), its.hosts.begin(), its.hosts.end());
    for (const std::uint64_t neighbour : its.neighbours)
      if (height[neighbour] > height[guid]) entry.parents.push_back(index[neighbour]);
  }
  Network network = tree.to_network(level);

  std::map<std::uint64_t, Graph::Id> leaves;
  for (const Graph::Id leaf : network.graph().below(Graph::root, Graph::Kind::network_switch))
    leaves[guid_by_name[network.graph()[leaf].name]] = leaf;
  for (const auto& [guid, leaf] : leaves)
    for (const std::uint64_t neighbour : switches_.at(guid).neighbours)
      if (leaves.contains(neighbour) && network.group_of(leaf) != network.group_of(leaves[neighbour]))
        network.graph().join({leaf, leaves[neighbour], Graph::Medium::global});
  return network;
}

}  // namespace topocoll
