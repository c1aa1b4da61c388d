#include "topology/map_job.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <fmt/core.h>

#include "topology/choose_source.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {
namespace {

/// Numbers the parts of a graph in the order in which they are first seen.
class Numbering {
 public:
  Numbering(const Graph& graph, std::vector<std::string>& names) : graph_(graph), names_(names) {}

  int operator()(Graph::Id part) {
    const auto [entry, is_new] = numbers_.try_emplace(part, static_cast<int>(names_.size()));
    if (is_new) names_.push_back(graph_[part].name);
    return entry->second;
  }

  int find(Graph::Id part) const { return numbers_.contains(part) ? numbers_.at(part) : GlobalLink::unoccupied; }

 private:
  const Graph& graph_;
  std::vector<std::string>& names_;
  std::unordered_map<Graph::Id, int> numbers_;
};

/// Records which node each rank is on, and its seat as the node reported it.
void list_ranks(std::span<const NodeReport> nodes, JobMap::Tables& tables) {
  std::size_t size = 0;
  for (const NodeReport& node : nodes) size += node.ranks.size();
  tables.node_of_rank.resize(size);
  tables.seat_of_rank.resize(size);
  for (int index = 0; index < std::ssize(nodes); ++index) {
    const NodeReport& node = nodes[index];
    for (std::size_t member = 0; member < node.ranks.size(); ++member) {
      tables.node_of_rank[node.ranks[member]] = index;
      tables.seat_of_rank[node.ranks[member]] = node.seats[member];
    }
  }
}

std::string_view host_in(std::string_view line) { return trim(take_until(line, "#")); }

/// Moves the ranks to the hosts that the file names, and returns those. Nothing but its name is known of such a host.
std::vector<NodeClues> pretend_hosts(const TextFile& file, std::vector<int>& node_of_rank) {
  std::vector<NodeClues> hosts;
  std::vector<int> real_node_of_host;
  std::unordered_map<std::string, int> index_of_name;
  std::size_t rank = 0;
  Lines lines(file);
  // Spare lines are ignored, so that one file serves smaller jobs too.
  for (auto line = lines.next(); line && rank < node_of_rank.size(); line = lines.next()) {
    const std::string_view name = host_in(*line);
    if (name.empty()) continue;
    if (!is_host_name(name)) lines.where().fail(fmt::format("{} is not one host name", quote(name)));
    const auto [entry, is_new] = index_of_name.try_emplace(lower_case(name), static_cast<int>(hosts.size()));
    if (is_new) {
      hosts.emplace_back().host = name;
      real_node_of_host.push_back(node_of_rank[rank]);
    }
    if (real_node_of_host[entry->second] != node_of_rank[rank])
      lines.where().fail(fmt::format("the ranks of {} run on different machines and cannot share memory", quote(name)));
    node_of_rank[rank++] = entry->second;
  }
  if (rank < node_of_rank.size())
    lines.where().fail(
        fmt::format("ends after {} host names, but each of the {} ranks needs one", rank, node_of_rank.size()));
  return hosts;
}

void renumber_seats(JobMap::Tables& tables, std::size_t node_count) {
  for (const auto level : {&Seat::cache, &Seat::numa, &Seat::package}) {
    std::vector<std::vector<std::uint16_t>> seen_on_node(node_count);
    for (std::size_t rank = 0; rank < tables.seat_of_rank.size(); ++rank) {
      std::vector<std::uint16_t>& seen = seen_on_node[tables.node_of_rank[rank]];
      std::uint16_t& number = tables.seat_of_rank[rank].*level;
      const auto position = std::ranges::find(seen, number) - seen.begin();
      if (position == std::ssize(seen)) seen.push_back(number);
      number = static_cast<std::uint16_t>(position);
    }
  }
}

void number_network(const ChosenNetwork& chosen, MappedJob& job) {
  const Network& network = chosen.network;
  JobMap::Tables& tables = job.tables;
  Numbering switches(network.graph(), job.description.switches);
  Numbering groups(network.graph(), job.description.groups);
  for (const Graph::Id host : chosen.hosts) {
    const int number = tables.switch_of_node.emplace_back(switches(network.switch_of(host)));
    if (number == std::ssize(tables.group_of_switch)) tables.group_of_switch.push_back(groups(network.group_of(host)));
  }
  for (const Graph::Link& cable : network.graph().links()) {
    if (cable.medium != Graph::Medium::global) continue;
    const GlobalLink link{groups.find(network.group_of(cable.a)), switches.find(cable.a),
                          groups.find(network.group_of(cable.b)), switches.find(cable.b)};
    const bool joins_our_groups = std::min(link.group_a, link.group_b) != GlobalLink::unoccupied;
    const bool touches_our_switch = std::max(link.switch_a, link.switch_b) != GlobalLink::unoccupied;
    if (joins_our_groups && touches_our_switch) tables.global_links.push_back(link);
  }
}

}  // namespace

MappedJob map_job(std::vector<NodeReport> nodes, const DiscoveryOptions& options, const Surroundings& surroundings) {
  std::ranges::sort(nodes, {}, [](const NodeReport& node) { return std::ranges::min(node.ranks); });
  MappedJob job;
  list_ranks(nodes, job.tables);

  std::vector<NodeClues> hosts;
  if (options.pretend_hosts.empty())
    for (NodeReport& node : nodes) hosts.push_back(std::move(node.clues));
  else
    hosts = pretend_hosts(TextFile::read(options.pretend_hosts), job.tables.node_of_rank);
  renumber_seats(job.tables, hosts.size());

  ChosenNetwork chosen = choose_source(hosts, options, surroundings);
  number_network(chosen, job);
  for (NodeClues& host : hosts) job.description.hosts.push_back(std::move(host.host));
  job.description.source = std::move(chosen.source);
  job.description.file = std::move(chosen.file);
  job.description.passed_over = std::move(chosen.passed_over);
  return job;
}

MappedJob map_pretended_job(const DiscoveryOptions& options, const Surroundings& surroundings) {
  const TextFile file = TextFile::read(options.pretend_hosts);
  std::size_t ranks = 0;
  for (Lines lines(file); const auto line = lines.next();)
    if (!host_in(*line).empty()) ++ranks;
  if (ranks == 0) Where{file.path}.fail("names no host");
  NodeReport machine{{}, std::vector<int>(ranks), std::vector<Seat>(ranks)};
  std::iota(machine.ranks.begin(), machine.ranks.end(), 0);
  return map_job({std::move(machine)}, options, surroundings);
}

}  // namespace topocoll
