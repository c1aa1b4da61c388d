#include "cli/topology_json.hpp"

#include <nlohmann/json.hpp>

namespace topocoll::cli {
namespace {

using nlohmann::json;

/// What is inside a host, as a tree. GPUs and NICs list the ids of the parts that are nearest to them.
json parts_as_json(const Graph& graph, Graph::Id parent) {
  json parts = json::array();
  for (const Graph::Id id : graph.children(parent)) {
    const Graph::Part& part = graph[id];
    json& entry = parts.emplace_back(json{{"id", id}, {"kind", name_of(part.kind)}, {"name", part.name}});
    if (!part.detail.empty()) entry["detail"] = part.detail;
    if (const float speed = graph.uplink(id).gb_per_s; speed > 0) entry["pcie_gb_per_s"] = speed;
    if (part.kind == Graph::Kind::gpu || part.kind == Graph::Kind::nic) {
      entry["near_cores"] = graph.nearest(id, Graph::Kind::core);
      if (part.kind == Graph::Kind::gpu) entry["near_nics"] = graph.nearest(id, Graph::Kind::nic);
      if (part.kind == Graph::Kind::nic) entry["near_gpus"] = graph.nearest(id, Graph::Kind::gpu);
    }
    if (json inner = parts_as_json(graph, id); !inner.empty()) entry["parts"] = std::move(inner);
  }
  return parts;
}

json switch_as_json(const Network& network, Graph::Id id) {
  return {{"group", network.graph()[network.group_of(id)].name}, {"switch", network.graph()[id].name}};
}

json host_as_json(const TopologyView& view, Graph::Id host) {
  const Graph& graph = view.network.graph();
  json entry = switch_as_json(view.network, view.network.switch_of(host));
  entry["name"] = graph[host].name;
  if (view.ranks_of_host.contains(host)) entry["ranks"] = view.ranks_of_host.at(host);
  if (json parts = parts_as_json(graph, host); !parts.empty()) entry["parts"] = std::move(parts);
  return entry;
}

}  // namespace

std::string topology_as_json(const TopologyView& view) {
  json whole{{"format", 1}, {"source", view.source}};
  if (!view.file.empty()) whole["file"] = view.file;
  for (const char* list : {"passed_over", "hosts", "global_links", "gpu_links"}) whole[list] = json::array();
  for (const PassedOver& other : view.passed_over)
    whole["passed_over"].push_back({{"source", other.source}, {"reason", other.reason}});
  for (const Graph::Id host : view.network.hosts()) whole["hosts"].push_back(host_as_json(view, host));
  for (const Graph::Link& link : view.network.graph().links()) {
    if (link.medium == Graph::Medium::global)
      whole["global_links"].push_back(
          {{"a", switch_as_json(view.network, link.a)}, {"b", switch_as_json(view.network, link.b)}});
    else
      whole["gpu_links"].push_back(
          {{"a", link.a}, {"b", link.b}, {"medium", name_of(link.medium)}, {"gb_per_s", link.gb_per_s}});
  }
  for (const Place& place : view.place_of_rank)
    whole["ranks"].push_back({{"group", place.group},
                              {"switch", place.network_switch},
                              {"node", place.node},
                              {"package", place.package},
                              {"numa", place.numa},
                              {"cache", place.cache}});
  return whole.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace topocoll::cli
