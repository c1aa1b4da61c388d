#include <fmt/core.h>

#include "topology/views/dot.hpp"

namespace topocoll {
namespace {

std::string_view fill_of(Graph::Kind kind) {
  switch (kind) {
    case Graph::Kind::gpu:
    case Graph::Kind::gpu_switch: return "#cdebc5";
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

/// GPU switches work as one crossbar and are drawn as one, with the sum of each GPU's links to them.
std::string gpu_links_as_dot(const Graph& graph, Graph::Id host) {
  const std::vector<Graph::Id> gpu_switches = graph.below(host, Graph::Kind::gpu_switch);
  const auto drawn_as = [&](Graph::Id id) { return graph[id].kind == Graph::Kind::gpu_switch ? gpu_switches[0] : id; };
  std::map<std::pair<Graph::Id, Graph::Id>, Graph::Link> merged;
  for (const Graph::Link& link : graph.links()) {
    std::pair ends(drawn_as(link.a), drawn_as(link.b));
    if (graph[ends.first].kind == Graph::Kind::gpu_switch) std::swap(ends.first, ends.second);
    if (link.medium == Graph::Medium::global || ends.first == ends.second) continue;
    if (const auto [entry, is_new] = merged.try_emplace(ends, link); !is_new) entry->second.gb_per_s += link.gb_per_s;
  }

  std::string dot = "edge [color=\"#2e8b3a\", fontcolor=\"#2e8b3a\", penwidth=1.5];\n";
  if (!gpu_switches.empty())
    dot += fmt::format("p{} [fillcolor=\"{}\", label=<<b>{}</b>>];\n", gpu_switches[0],
                       fill_of(Graph::Kind::gpu_switch), counted(gpu_switches.size(), "GPU switch"));
  for (const auto& [ends, link] : merged)
    dot += fmt::format("p{} -- p{} [label=\"{}\", constraint={}];\n", ends.first, ends.second, describe(link),
                       graph[ends.second].kind == Graph::Kind::gpu_switch);
  return dot;
}

}  // namespace

std::string node_as_dot(const Graph& graph, Graph::Id host) {
  return "rankdir=LR; nodesep=0.15;\nnode [shape=box, style=\"filled,rounded\", color=\"#808080\"];\n"
         "edge [color=\"#808080\"];\n" +
         part_as_dot(graph, host) + gpu_links_as_dot(graph, host);
}

}  // namespace topocoll
