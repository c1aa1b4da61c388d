#include "topology/network.hpp"

#include "topology/sources/text.hpp"

namespace topocoll {
namespace {

std::string short_host_name(const std::string& name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string::npos;
  return is_address ? name : name.substr(0, name.find('.'));
}

template <class Map, class Key>
Graph::Id part_at(const Map& parts, const Key& key) {
  const auto found = parts.find(key);
  return found == parts.end() ? Graph::none : found->second;
}

}  // namespace

Network Network::flat() {
  Network network;
  network.is_flat_ = true;
  return network;
}

Graph::Id Network::add_switch(std::string_view group, std::string_view name) {
  const auto [its_group, new_group] = groups_.try_emplace(std::string(group));
  if (new_group) its_group->second = graph_.add({Graph::Kind::group, Graph::root, std::string(group), {}});
  const Graph::Id parent = its_group->second;
  const auto [entry, is_new] = switches_.try_emplace({parent, std::string(name)});
  if (is_new) entry->second = graph_.add({Graph::Kind::network_switch, parent, std::string(name), {}});
  return entry->second;
}

Graph::Id Network::find_switch(std::string_view group, std::string_view name) const {
  return part_at(switches_, std::pair(part_at(groups_, group), std::string(name)));
}

std::pair<Graph::Id, bool> Network::add_host(std::string_view name, Graph::Id network_switch) {
  const auto [entry, is_new] = hosts_by_name_.try_emplace(lower_case(name));
  if (!is_new) return {entry->second, false};
  const Graph::Id host = entry->second = graph_.add({Graph::Kind::node, network_switch, std::string(name), {}});
  hosts_.push_back(host);
  if (const std::string short_name = short_host_name(entry->first); short_name != entry->first) {
    const auto [namesake, is_first] = qualified_hosts_by_short_name_.try_emplace(short_name, host);
    if (!is_first) namesake->second = ambiguous;
  }
  return {host, true};
}

bool Network::has_host(std::string_view name) const { return hosts_by_name_.contains(lower_case(name)); }

Graph::Id Network::find_host(std::string_view name) const {
  const std::string full_name = lower_case(name);
  const std::string short_name = short_host_name(full_name);
  Graph::Id host = part_at(hosts_by_name_, full_name);
  if (host == Graph::none) host = part_at(hosts_by_name_, short_name);
  if (host == Graph::none) host = part_at(qualified_hosts_by_short_name_, short_name);
  return host;
}

}  // namespace topocoll
