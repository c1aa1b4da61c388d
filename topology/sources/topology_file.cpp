#include "topology/sources/topology_file.hpp"

#include <array>

#include <fmt/core.h>

#include "topology/sources/host_map.hpp"
#include "topology/sources/hwloc_node.hpp"
#include "topology/sources/ibnetdiscover.hpp"
#include "topology/sources/slurm_conf.hpp"
#include "topology/sources/slurm_yaml.hpp"

namespace topocoll {
namespace {

Network read_hwloc_xml(const TextFile& file, GroupLevel /*level*/) {
  const HwlocNode node(file);
  Network network;
  const Graph::Id host = network.add_host(node.host_name(), network.add_switch(whole_network, whole_network)).first;
  node.add_to(network.graph(), host);
  return network;
}

// Those that decide from the first lines come first.
constexpr std::array<TopologyFormat, 5> topology_formats{{
    {"hwloc XML", looks_like_hwloc_xml, read_hwloc_xml},
    {"host map", looks_like_host_map, read_host_map},
    {"topology.yaml", looks_like_slurm_yaml, read_slurm_yaml},
    {"topology.conf", looks_like_slurm_conf, read_slurm_conf},
    {"ibnetdiscover", looks_like_ibnetdiscover, read_ibnetdiscover},
}};

}  // namespace

const TopologyFormat& format_of(const TextFile& file) {
  for (const TopologyFormat& format : topology_formats)
    if (format.recognises(file)) return format;

  Lines lines(file);
  while (const auto line = lines.next())
    if (!trim(*line).empty() && !is_comment(*line))
      lines.where().fail(
          fmt::format("{} begins no known format: expected a CSV table with the header host,group,switch, Slurm's "
                      "topology.conf or topology.yaml, the output of ibnetdiscover, or hwloc XML",
                      quote(trim(*line))));
  Where{file.path}.fail("is empty");
}

Network read_topology(const TextFile& file, GroupLevel level) {
  Network network = format_of(file).read(file, level);
  if (network.hosts().empty() && !network.is_flat()) Where{file.path}.fail("names no host");
  return network;
}

}  // namespace topocoll
