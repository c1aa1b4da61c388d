#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "cli/described_job.hpp"
#include "cli/launcher.hpp"
#include "cli/mpi_job.hpp"
#include "cli/picture.hpp"
#include "cli/topology_json.hpp"
#include "runtime/agreed_settings.hpp"
#include "runtime/discovery.hpp"
#include "runtime/job.hpp"
#include "topology/map_job.hpp"
#include "topology/sources/host_map.hpp"
#include "topology/sources/hwloc_node.hpp"
#include "transport/exchange.hpp"
#include "transport/private_comm.hpp"

namespace topocoll::cli {
namespace {

struct TopologyOptions {
  std::string file, source, group, picture;
  bool json = false, csv = false, dot = false, job = false;
};

/// What a job would use, with the command line laid over it.
DiscoveryOptions discovery_options(const TopologyOptions& options) {
  DiscoveryOptions discovery = local_settings().discovery;
  if (!options.file.empty()) discovery.file = options.file;
  if (!options.file.empty() || !options.source.empty()) discovery.source = options.source;
  if (!options.group.empty()) discovery.group_level = options.group;
  return discovery;
}

void show(const TopologyView& view, const TopologyOptions& options) {
  if (!options.picture.empty()) write_picture(draw_as_dot(view), options.picture);
  std::string text;
  if (options.json)
    text = topology_as_json(view);
  else if (options.csv)
    text = write_host_map(view.network);
  else if (options.dot)
    text = draw_as_dot(view);
  else if (options.picture.empty())
    text = draw_as_text(view);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw InputError(fmt::format("cannot write the output: {}", std::strerror(errno)));
}

/// Shows the inside of the first host, which is this one unless hosts are pretended.
TopologyView with_own_hardware(TopologyView view, const DiscoveryOptions& discovery) {
  if (discovery.pretend_hosts.empty())
    HwlocNode(HwlocNode::Detail::devices).add_to(view.network.graph(), view.network.hosts().front());
  return view;
}

TopologyView view_of_this_machine(const DiscoveryOptions& discovery) {
  if (!discovery.pretend_hosts.empty()) return view_of_job(job_from_settings(discovery));
  std::array<char, max_name_length + 1> host{};
  gethostname(host.data(), max_name_length);
  MappedJob alone = map_job({{collect_clues(host.data(), Surroundings()), {0}, {Seat()}}}, discovery, Surroundings());
  TopologyView view = view_of_job(JobMap(std::move(alone.tables), std::move(alone.description), {}));
  view.place_of_rank.clear();
  view.ranks_of_host.clear();
  return with_own_hardware(std::move(view), discovery);
}

void show_job(const TopologyOptions& options) {
  DiscoveryOptions discovery;  // only rank 0's count
  from_first_rank(MPI_COMM_WORLD, [&] {
    discovery = discovery_options(options);
    return std::string();
  });
  const JobMap job = discover(MPI_COMM_WORLD, PrivateComm::node_of(MPI_COMM_WORLD), discovery);
  if (rank_in(MPI_COMM_WORLD) == 0) show(with_own_hardware(view_of_job(job), discovery), options);
}

int show_topology(const TopologyOptions& options) {
  if (options.json + options.csv + options.dot > 1) throw InputError("choose one of --json, --csv and --dot");
  if (options.job || is_one_of_several_ranks()) return in_mpi_job([&] { show_job(options); });
  if (!options.file.empty() && !options.source.empty()) throw InputError("give a file or --source, not both");
  const DiscoveryOptions discovery = discovery_options(options);
  show(options.file.empty() ? view_of_this_machine(discovery)
                            : view_of_file(options.file, GroupLevel(discovery.group_level)),
       options);
  return EXIT_SUCCESS;
}

}  // namespace

Command topology_command() {
  const auto options = std::make_shared<TopologyOptions>();
  return {
      .name = "topology",
      .summary = "Show, convert or draw the topology of this machine, of a file or, under mpirun, of the job",
      .options =
          {
              {"file", &options->file,
               "A host map (CSV), topology.conf, topology.yaml, hwloc XML, or the saved output of `scontrol show "
               "topology` or ibnetdiscover"},
              {"--json", &options->json, "Print JSON"},
              {"--csv", &options->csv, "Print a host map, to edit and to name in TOPOCOLL_TOPOLOGY"},
              {"--dot", &options->dot, "Print the picture in Graphviz's language"},
              {"--picture", &options->picture, "Draw the picture into this .svg, .png or .pdf file"},
              {"--source", &options->source,
               "Use only this source: file, slingshot, slurm-env, slurm-file, xname or hosts "
               "(TOPOCOLL_TOPOLOGY_SOURCE)"},
              {"--group", &options->group,
               "The level that is the group: leaf, none, or the levels above the leaf (TOPOCOLL_TOPOLOGY_GROUP)"},
              {"--job", &options->job, "Start MPI and show the job, even if no launcher is recognised"},
          },
      .run = [options] { return show_topology(*options); },
  };
}

}  // namespace topocoll::cli
