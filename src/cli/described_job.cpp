#include "cli/described_job.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include <fmt/format.h>

#include "runtime/agreed_settings.hpp"
#include "topology/input_error.hpp"
#include "topology/map_job.hpp"
#include "topology/sources/hostlist.hpp"
#include "topology/sources/topology_file.hpp"

namespace topocoll::cli {
namespace {

constexpr int most_described_ranks = 1 << 22;

/// Items shared out among holders, such as ranks among nodes. Any of the three may be unset.
struct Sharing {
  std::string_view item, holder;
  int items;
  int holders;
  std::vector<int> sizes;

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("--{0}s, --{1}s and --{0}s-per-{1}: {2}", item, holder, cause));
  }

  /// The items of each holder. The last may have fewer than its size says.
  std::vector<int> shares() const {
    if (items < 0 || holders < 0 || std::ranges::any_of(sizes, [](int size) { return size < 1; }))
      refuse("the numbers must be above zero");
    const int count = holders != 0 || items != 0 ? holders : static_cast<int>(sizes.size());
    std::vector<int> shares;
    long placed = 0;
    for (long next = 0; next == 0 || (count != 0 ? next < count : placed < items); ++next) {
      const long wanted = sizes.empty() ? even_share(next) : sizes[next % sizes.size()];
      shares.push_back(static_cast<int>(items != 0 ? std::min(wanted, items - placed) : wanted));
      if (shares.back() == 0) refuse(fmt::format("{} {}s leave a {} empty", items, item, holder));
      if ((placed += shares.back()) > most_described_ranks)
        refuse(fmt::format("more than {} {}s", most_described_ranks, item));
    }
    if (placed < items) refuse(fmt::format("there is room for only {} of {} {}s", placed, items, item));
    return shares;
  }

  long even_share(long index) const {
    const int count = std::max(holders, 1);
    return items == 0 ? 1 : items / count + (index < items % count ? 1 : 0);
  }
};

int sum_of(const std::vector<int>& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0); }

JobMap as_job_map(MappedJob job) { return {std::move(job.tables), std::move(job.description), {}}; }

std::vector<std::string> hosts_in_list(const std::string& hostlist) {
  std::vector<std::string> hosts = HostlistExpander().expand(hostlist, {"--hosts"});
  std::unordered_set<std::string> seen;
  for (const std::string& host : hosts)
    if (!seen.insert(lower_case(host)).second) throw InputError(fmt::format("--hosts names {} twice", quote(host)));
  return hosts;
}

std::vector<std::string> hosts_in_file(const DiscoveryOptions& discovery) {
  const Network network = read_topology(TextFile::read(discovery.file), GroupLevel(discovery.group_level));
  std::vector<std::string> hosts;
  for (const Graph::Id host : network.hosts()) hosts.push_back(network.graph()[host].name);
  return hosts;
}

/// The job has all the hosts that `--hosts` names, but of a file's only the first, as many as it needs.
std::vector<int> ranks_on_hosts(const JobDescription& description, int hosts) {
  Sharing filling{"rank", "node", description.ranks, description.nodes, description.ranks_per_node};
  if (!description.hosts.empty() || (filling.holders == 0 && filling.items == 0)) filling.holders = hosts;
  if (filling.holders == 0 && filling.sizes.empty()) filling.holders = std::min(hosts, filling.items);
  std::vector<int> shares = filling.shares();
  if (std::ssize(shares) > hosts)
    filling.refuse(fmt::format("the job needs {} hosts, and the topology lists {}", shares.size(), hosts));
  return shares;
}

JobMap job_on_hosts(const JobDescription& description) {
  if (description.groups != 0 || !description.nodes_per_group.empty())
    throw InputError("the topology gives the groups; leave out --groups and --nodes-per-group");
  if (description.nodes != 0 && !description.hosts.empty()) throw InputError("give --hosts or --nodes, not both");
  DiscoveryOptions discovery = local_settings().discovery;
  discovery.pretend_hosts.clear();
  if (!description.topology.empty()) discovery = {description.topology, {}, {}, discovery.group_level};
  const auto hosts = description.hosts.empty() ? hosts_in_file(discovery) : hosts_in_list(description.hosts);
  std::vector<NodeReport> nodes;
  int first_rank = 0;
  for (const int ranks : ranks_on_hosts(description, static_cast<int>(hosts.size()))) {
    NodeReport node{{}, std::vector<int>(ranks), std::vector<Seat>(ranks)};
    node.clues.host = hosts.at(nodes.size());
    std::iota(node.ranks.begin(), node.ranks.end(), std::exchange(first_rank, first_rank + ranks));
    nodes.push_back(std::move(node));
  }
  return as_job_map(map_job(std::move(nodes), discovery, Surroundings()));
}

/// Each node has a switch of its own, as in most jobs that are small for their machine.
JobMap job_of_shape(const JobDescription& description) {
  Sharing grouping{"node", "group", description.nodes, description.groups, description.nodes_per_group};
  Sharing filling{"rank", "node", description.ranks, description.nodes, description.ranks_per_node};
  const bool ranks_fix_nodes = !filling.sizes.empty() && (filling.items != 0 || filling.sizes.size() > 1);
  if (filling.holders == 0 && (!ranks_fix_nodes || (filling.items == 0 && !grouping.sizes.empty())))
    filling.holders = sum_of(grouping.shares());
  const std::vector<int> ranks_of_node = filling.shares();
  grouping.items = static_cast<int>(ranks_of_node.size());

  JobMap::Tables tables;
  JobMap::Description names;
  for (const int nodes : grouping.shares()) {
    tables.group_of_switch.insert(tables.group_of_switch.end(), nodes, static_cast<int>(names.groups.size()));
    names.groups.push_back(fmt::format("g{}", names.groups.size()));
  }
  for (int node = 0; node < grouping.items; ++node) {
    tables.node_of_rank.insert(tables.node_of_rank.end(), ranks_of_node[node], node);
    tables.switch_of_node.push_back(node);
    names.hosts.push_back(fmt::format("n{}", node));
  }
  tables.seat_of_rank.resize(tables.node_of_rank.size());
  return {std::move(tables), std::move(names), {}};
}

}  // namespace

std::vector<Option> JobDescription::options() {
  return {{"--nodes", &nodes, "The number of nodes"},
          {"--ranks-per-node", &ranks_per_node, "One number, or a list that repeats, such as 4,4,2"},
          {"--groups", &groups, "The number of groups"},
          {"--nodes-per-group", &nodes_per_group, "One number, or a list that repeats, such as 11,18,9,1"},
          {"--hosts", &hosts, "The job's nodes as a Slurm hostlist, such as 'n[001-016,040]'"},
          {"--topology", &topology,
           "The file that places those hosts (TOPOCOLL_TOPOLOGY); without --hosts, the job has its first"}};
}

bool JobDescription::places_ranks() const {
  return nodes != 0 || groups != 0 || !ranks_per_node.empty() || !nodes_per_group.empty() || !topology.empty() ||
         !hosts.empty();
}

JobMap described_job(const JobDescription& description) {
  return description.hosts.empty() && description.topology.empty() ? job_of_shape(description)
                                                                   : job_on_hosts(description);
}

JobMap job_from_settings(const DiscoveryOptions& discovery) {
  if (!discovery.pretend_hosts.empty()) return as_job_map(map_pretended_job(discovery, Surroundings()));
  JobDescription description;
  description.topology = discovery.file;
  if (discovery.file.empty()) {
    description.ranks_per_node = {4};
    description.nodes_per_group = {4, 3, 1};
  }
  return described_job(description);
}

std::vector<Place> places_in(const JobMap& job) {
  std::vector<Place> places(job.size());
  for (int rank = 0; rank < job.size(); ++rank) places[rank] = job.place_of(rank);
  return places;
}

}  // namespace topocoll::cli
