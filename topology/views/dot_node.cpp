#include <set>

#include <fmt/core.h>

#include "topology/views/dot.hpp"

namespace topocoll {
namespace {

std::string_view fill_of(Graph::Kind kind) {
  switch (kind) {
    case Graph::Kind::gpu: return "#cdebc5";
    case Graph::Kind::nic: return "#fde0c0";
    case Graph::Kind::pcie_bridge: return "#f0f0f0";
    default: return "#dce9f5";
  }
}

std::string part_as_dot(const Graph& graph, Graph::Id id) {
  const Graph::Part& part = graph[id];
  std::string label = fmt::format("<b>{} {}</b>", name_of(part.kind), dot_text(part.name));
  if (!part.detail.empty()) label += "<br/>" + dot_text(part.detail);

  std::string below;
  std::vector<Graph::Id> cores;
  for (const Graph::Id child : graph.children(id)) {
    if (graph[child].kind == Graph::Kind::core) {
      cores.push_back(child);
    } else if (graph[child].kind != Graph::Kind::gpu_switch) {
      const Graph::Link uplink = graph.uplink(child);
      below += part_as_dot(graph, child);
      below += fmt::format("p{} -- p{} [label=\"{}\"];\n", id, child, uplink.gb_per_s > 0 ? describe(uplink) : "");
    }
  }
  if (!cores.empty()) label += "<br/>" + dot_text(list_of_cores(graph, cores));
  return fmt::format("p{} [fillcolor=\"{}\", label=<{}>];\n{}", id, fill_of(part.kind), label, below);
}

/// Draws the island as a hub, with one line from each GPU that lists its links.
std::string island_as_dot(const Graph& graph, std::span<const Graph::Id> island, std::size_t gpu_switches) {
  std::string dot =
      fmt::format("hub{} [fillcolor=\"{}\", label=<<b>{}</b>>];\n", island.front(), fill_of(Graph::Kind::gpu),
                  gpu_switches > 0 ? counted(gpu_switches, "GPU switch") : "direct links");
  for (const Graph::Id gpu : island) {
    std::map<std::string, int> alike;
    for (const Graph::Link& link : graph.links())
      if (link.a == gpu || link.b == gpu) ++alike[describe(link)];
    std::string label;
    for (const auto& [description, count] : alike) label += fmt::format("{} × {}\\n", count, description);
    dot += fmt::format("p{} -- hub{} [label=\"{}\"];\n", gpu, island.front(), label);
  }
  return dot;
}

std::string gpu_links_as_dot(const Graph& graph, Graph::Id host) {
  constexpr std::size_t most_gpus_in_mesh = 4;  // the links among more make a tangle
  std::string dot = "edge [color=\"#2e8b3a\", fontcolor=\"#2e8b3a\", penwidth=1.5];\n";
  const std::vector<Graph::Id> gpu_switches = graph.below(host, Graph::Kind::gpu_switch);
  std::set<Graph::Id> in_hub(gpu_switches.begin(), gpu_switches.end());
  for (const std::vector<Graph::Id>& island : graph.gpu_islands()) {
    if (island.size() <= most_gpus_in_mesh && gpu_switches.empty()) continue;
    dot += island_as_dot(graph, island, gpu_switches.size());
    in_hub.insert(island.begin(), island.end());
  }
  for (const Graph::Link& link : graph.links())
    if (!in_hub.contains(link.a) && !in_hub.contains(link.b))
      dot += fmt::format("p{} -- p{} [label=\"{}\", constraint=false];\n", link.a, link.b, describe(link));
  return dot;
}

}  // namespace

std::string node_as_dot(const Graph& graph, Graph::Id host) {
  return "rankdir=LR; nodesep=0.15;\nnode [shape=box, style=\"filled,rounded\", color=\"#808080\"];\n"
         "edge [color=\"#808080\"];\n" +
         part_as_dot(graph, host) + gpu_links_as_dot(graph, host);
}

}  // namespace topocoll
