#include "topology/choose_source.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/sources/topology_file.hpp"

namespace topocoll {
namespace {

struct Inquiry {
  std::span<const NodeClues> nodes;
  const DiscoveryOptions& options;
  const Surroundings& surroundings;
  GroupLevel level;
};

void refuse_missing_host(const ChosenNetwork& found, std::span<const NodeClues> nodes) {
  const auto is_missing = [](Graph::Id host) { return host < 0; };
  const auto missing = std::ranges::find_if(found.hosts, is_missing);
  if (missing == found.hosts.end()) return;
  const std::string host = quote(nodes[missing - found.hosts.begin()].host);
  const Where where{found.file};
  if (*missing == Network::ambiguous)
    where.fail(fmt::format("the job's host {} could be any of several that differ only in their domain", host));
  const Network& network = found.network;
  where.fail(fmt::format("the job's host {} is missing ({} of its {} hosts are); the file's first of {} is {}", host,
                         std::ranges::count_if(found.hosts, is_missing), nodes.size(), network.hosts().size(),
                         quote(network.graph()[network.hosts().front()].name)));
}

ChosenNetwork locate_job(Network network, std::span<const NodeClues> nodes, std::string file = {}) {
  if (network.is_flat())
    for (const NodeClues& node : nodes) network.add_host(node.host, network.add_switch(whole_network, whole_network));
  ChosenNetwork found{std::move(network), {}, {}, std::move(file), {}};
  for (const NodeClues& node : nodes) found.hosts.push_back(found.network.find_host(node.host));
  refuse_missing_host(found, nodes);
  return found;
}

ChosenNetwork from_file_at(const std::string& path, const Inquiry& inquiry) {
  return locate_job(read_topology(TextFile::read(path), inquiry.level), inquiry.nodes, path);
}

ChosenNetwork from_users_file(const Inquiry& inquiry) {
  if (inquiry.options.file.empty()) throw InputError("TOPOCOLL_TOPOLOGY is not set");
  return from_file_at(inquiry.options.file, inquiry);
}

/// Slurm keeps it beside slurm.conf, where a topology.yaml overrides a topology.conf.
ChosenNetwork from_slurms_file(const Inquiry& inquiry) {
  const std::string& root = inquiry.surroundings.root;
  const std::filesystem::path slurm_conf = inquiry.surroundings.variable("SLURM_CONF");
  std::vector<std::filesystem::path> folders{root + "/run/slurm/conf", root + "/etc/slurm"};
  if (!slurm_conf.empty()) folders = {slurm_conf.parent_path()};
  for (const std::filesystem::path& folder : folders)
    for (const char* name : {"topology.yaml", "topology.conf"})
      if (std::error_code unreadable; std::filesystem::is_regular_file(folder / name, unreadable))
        return from_file_at(folder / name, inquiry);
  throw InputError(fmt::format("no topology.yaml or topology.conf is {}", slurm_conf.empty()
                                                                              ? "in /run/slurm/conf or /etc/slurm"
                                                                              : "beside " + slurm_conf.string()));
}

template <Network (*Build)(std::span<const NodeClues>, GroupLevel)>
ChosenNetwork from_clues(const Inquiry& inquiry) {
  return locate_job(Build(inquiry.nodes, inquiry.level), inquiry.nodes);
}

ChosenNetwork from_host_names(const Inquiry& inquiry) { return locate_job(Network::flat(), inquiry.nodes); }

struct Source {
  std::string_view name;
  ChosenNetwork (*find)(const Inquiry&);
};

// In the order of trust. The last never fails.
constexpr std::array<Source, 6> network_sources{{
    {"file", from_users_file},
    {"slingshot", from_clues<network_from_slingshot>},
    {"slurm-env", from_clues<network_from_slurm_variables>},
    {"slurm-file", from_slurms_file},
    {"xname", from_clues<network_from_xnames>},
    {"hosts", from_host_names},
}};

/// The source that the user asks for; empty if the choice is ours.
std::string demanded_source(const DiscoveryOptions& options) {
  std::string name = lower_case(trim(options.source));
  if (name.empty() || name == "auto") return options.file.empty() ? "" : "file";
  if (std::ranges::find(network_sources, name, &Source::name) != network_sources.end()) return name;
  std::string known = "auto";
  for (const Source& source : network_sources) known += fmt::format(", {}", source.name);
  throw InputError(fmt::format("the topology source (TOPOCOLL_TOPOLOGY_SOURCE) is {}, but must be one of {}",
                               quote(options.source), known));
}

}  // namespace

ChosenNetwork choose_source(std::span<const NodeClues> nodes, const DiscoveryOptions& options,
                            const Surroundings& surroundings) {
  const Inquiry inquiry{nodes, options, surroundings, GroupLevel(options.group_level)};
  const std::string demanded = demanded_source(options);
  ChosenNetwork chosen;
  std::vector<PassedOver> passed_over;
  for (const Source& source : network_sources) {
    const auto pass_over = [&](std::string reason) {
      passed_over.push_back({std::string(source.name), std::move(reason)});
    };
    if (!demanded.empty() && source.name != demanded) {
      pass_over(fmt::format("the settings ask for {}", demanded));
    } else if (!chosen.source.empty()) {
      pass_over(fmt::format("{} is trusted more", chosen.source));
    } else {
      try {
        chosen = source.find(inquiry);
        chosen.source = source.name;
      } catch (const InputError& error) {
        if (demanded == "file") throw;
        if (!demanded.empty())
          throw InputError(fmt::format("the topology source {} is unusable: {}", demanded, error.what()));
        pass_over(error.what());
      }
    }
  }
  chosen.passed_over = std::move(passed_over);
  return chosen;
}

}  // namespace topocoll
