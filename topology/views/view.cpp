#include "topology/views/view.hpp"

#include <fmt/core.h>

#include "topology/sources/hostlist.hpp"
#include "topology/sources/topology_file.hpp"

namespace topocoll {

TopologyView view_of_file(const std::string& path, GroupLevel level) {
  const TextFile file = TextFile::read(path);
  return {read_topology(file, level), std::string(format_of(file).name), path, {}, {}, {}};
}

TopologyView view_of_job(const JobMap& job) {
  const JobMap::Description& names = job.description();
  TopologyView view{{}, names.source, names.file, names.passed_over, {}, {}};
  Network& network = view.network;
  const auto add_switch = [&](int group, int network_switch) {
    return network.add_switch(names.groups[group], names.switches[network_switch]);
  };
  std::vector<Graph::Id> host_of_node;
  for (int rank = 0; rank < job.size(); ++rank) {
    const Place place = view.place_of_rank.emplace_back(job.place_of(rank));
    if (place.node == std::ssize(host_of_node))
      host_of_node.push_back(
          network.add_host(names.hosts[place.node], add_switch(place.group, place.network_switch)).first);
    view.ranks_of_host[host_of_node[place.node]].push_back(rank);
  }
  for (const GlobalLink& link : job.global_links())
    if (link.switch_a != GlobalLink::unoccupied && link.switch_b != GlobalLink::unoccupied)
      network.graph().join(
          {add_switch(link.group_a, link.switch_a), add_switch(link.group_b, link.switch_b), Graph::Medium::global});
  return view;
}

std::string counted(std::size_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", count, noun, noun.ends_with("ch") ? "es" : "s");
}

std::string network_summary(const Network& network) {
  if (network.is_flat() && network.hosts().empty()) return "a flat network: any host is on the one switch";
  const Graph& graph = network.graph();
  return fmt::format("{} on {} in {}", counted(network.hosts().size(), "host"),
                     counted(graph.below(Graph::root, Graph::Kind::network_switch).size(), "switch"),
                     counted(graph.children(Graph::root).size(), "group"));
}

std::string list_of_names(const Graph& graph, std::span<const Graph::Id> parts) {
  std::vector<std::string> names;
  for (const Graph::Id part : parts) names.push_back(graph[part].name);
  // PCI addresses are hexadecimal, and read badly as ranges.
  if (names.empty() || names.front().find(':') == std::string::npos) return compress_hostlist(names);
  std::string list;
  for (const std::string& name : names) list += list.empty() ? name : ',' + name;
  return list;
}

std::string list_of_cores(const Graph& graph, std::span<const Graph::Id> cores) {
  const std::string list = list_of_names(graph, cores);
  return cores.size() <= 1 ? "core " + list : "cores " + list.substr(1, list.size() - 2);
}

std::string describe(const Graph::Link& link) {
  const std::string_view medium = name_of(link.medium);
  return link.gb_per_s > 0 ? fmt::format("{} {:.3g} GB/s", medium, link.gb_per_s) : std::string(medium);
}

}  // namespace topocoll
