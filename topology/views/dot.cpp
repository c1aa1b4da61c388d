#include "topology/views/dot.hpp"

#include <fmt/core.h>

namespace topocoll {

std::string dot_text(std::string_view text, std::size_t longest) {
  if (text.empty()) return " ";  // Graphviz refuses an empty <b></b>
  const auto continues_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; };
  while (longest < text.size() && continues_character(text[longest])) ++longest;
  std::string escaped;
  for (const char c : text.substr(0, longest)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\\': escaped += "\\\\"; break;  // or Graphviz would expand \N and \G
      default: escaped += c;
    }
  }
  return text.size() > longest ? escaped + "…" : escaped;
}

std::string draw_as_dot(const TopologyView& view) {
  const Graph& graph = view.network.graph();
  const std::vector<Graph::Id>& hosts = view.network.hosts();
  const bool is_one_node = hosts.size() == 1 && !graph.children(hosts.front()).empty();
  return fmt::format(
      "// topocoll topology picture, format 1\n"
      "graph topology {{\n"
      "graph [fontname=Helvetica, fontsize=18, labelloc=t, pad=0.3, label=<{}>];\n"
      "node [fontname=Helvetica, fontsize=11];\n"
      "edge [fontname=Helvetica, fontsize=9];\n"
      "{}}}\n",
      dot_text(is_one_node ? graph[hosts.front()].name : network_summary(view.network), 80),
      is_one_node ? node_as_dot(graph, hosts.front()) : network_as_dot(view));
}

}  // namespace topocoll
