#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "topology/hierarchy.hpp"
#include "topology/sources/hostlist.hpp"
#include "topology/views/view.hpp"

namespace topocoll {
namespace {

using Kind = Graph::Kind;

class TextTree {
 public:
  explicit TextTree(const TopologyView& view) : view_(view), graph_(view.network.graph()) {}

  void append_below(Graph::Id parent, const std::string& indent, std::string& text) const {
    std::vector<Graph::Id> branches = graph_.children(parent);
    if (branches.size() == 1 && is_empty_level(branches.front())) return append_below(branches.front(), indent, text);
    std::erase_if(branches, [&](Graph::Id child) { return is_listed_by_parent(child); });
    for (const Graph::Id child : branches) {
      const bool is_last = child == branches.back();
      text += fmt::format("{}{}{}\n", indent, is_last ? "└─ " : "├─ ", label(child));
      append_below(child, indent + (is_last ? "   " : "│  "), text);
    }
  }

 private:
  /// The stand-in for a level that the network lacks, unless it has hosts to list.
  bool is_empty_level(Graph::Id id) const {
    const auto is_listed = [&](Graph::Id child) { return is_listed_by_parent(child); };
    return graph_[id].kind <= Kind::network_switch && graph_[id].name == whole_network &&
           std::ranges::none_of(graph_.children(id), is_listed);
  }

  /// Cores, and hosts of which only the name is known.
  bool is_listed_by_parent(Graph::Id id) const {
    const Kind kind = graph_[id].kind;
    return (kind == Kind::core || kind == Kind::node) && !view_.ranks_of_host.contains(id) &&
           graph_.children(id).empty();
  }

  std::string label(Graph::Id id) const {
    const Graph::Part& part = graph_[id];
    std::string text = fmt::format("{} {}", name_of(part.kind), part.name);
    if (!part.detail.empty()) text += fmt::format(" ({})", part.detail);
    const std::vector<std::string> facts = facts_about(id);
    for (const std::string& fact : facts) text += (&fact == &facts.front() ? ": " : ", ") + fact;
    return text;
  }

  std::vector<std::string> facts_about(Graph::Id id) const {
    const Kind kind = graph_[id].kind;
    std::vector<std::string> facts;
    if (kind == Kind::group || kind == Kind::network_switch)
      facts.push_back(counted(graph_.below(id, Kind::node).size(), "host"));
    if (const auto ranks = view_.ranks_of_host.find(id); ranks != view_.ranks_of_host.end())
      facts.push_back((ranks->second.size() == 1 ? "rank " : "ranks ") + compress_numbers(ranks->second));

    std::vector<Graph::Id> listed = graph_.children(id);
    std::erase_if(listed, [&](Graph::Id child) { return !is_listed_by_parent(child); });
    if (!listed.empty())
      facts.push_back(kind == Kind::network_switch ? list_of_names(graph_, listed) : list_of_cores(graph_, listed));

    if (const Graph::Link uplink = graph_.uplink(id); uplink.gb_per_s > 0) facts.push_back(describe(uplink));
    if (kind == Kind::nic)
      if (const auto gpus = graph_.nearest(id, Kind::gpu); !gpus.empty())
        facts.push_back("near " + list_of_names(graph_, gpus));
    if (kind == Kind::nic || kind == Kind::gpu)
      facts.push_back("near " + list_of_cores(graph_, graph_.nearest(id, Kind::core)));
    return facts;
  }

  const TopologyView& view_;
  const Graph& graph_;
};

/// One line for each part and kind of link, with all the parts at the far ends.
std::string links_as_text(const Network& network) {
  const Graph& graph = network.graph();
  const auto long_name = [&](Graph::Id id) {
    if (graph[id].kind != Kind::network_switch) return fmt::format("{} {}", name_of(graph[id].kind), graph[id].name);
    const std::string& group = graph[network.group_of(id)].name;
    return group == graph[id].name ? group : fmt::format("{}/{}", group, graph[id].name);
  };
  std::map<std::pair<Graph::Id, std::string>, std::vector<Graph::Id>> far_ends;
  for (const Graph::Link& link : graph.links()) far_ends[{link.a, describe(link)}].push_back(link.b);

  std::string text = far_ends.empty() ? "" : "\nlinks\n";
  for (const auto& [near, parts] : far_ends) {
    constexpr std::size_t most_named = 3;
    const Kind kind = graph[parts.front()].kind;
    const bool are_many_alike = kind != Kind::network_switch && parts.size() > most_named &&
                                std::ranges::all_of(parts, [&](Graph::Id id) { return graph[id].kind == kind; });
    std::string ends;
    for (const Graph::Id part : parts) ends += (ends.empty() ? "" : ", ") + long_name(part);
    if (are_many_alike) ends = fmt::format("{} {}", name_of(kind), list_of_names(graph, parts));
    text += fmt::format("  {}: {} to {}\n", long_name(near.first), near.second, ends);
  }
  for (const std::vector<Graph::Id>& island : graph.gpu_islands())
    text += fmt::format("  {} reach each other without PCIe\n", list_of_names(graph, island));
  return text;
}

std::string hierarchy_as_text(std::span<const Place> place_of_rank) {
  constexpr std::array<std::string_view, level_count> nouns{"cache",  "NUMA node", "package", "node",
                                                            "switch", "group",     "machine"};
  const Hierarchy hierarchy(place_of_rank);
  std::string text = "hierarchy: " + counted(place_of_rank.size(), "rank");
  for (const Tier& tier : hierarchy.tiers())
    text += " in " + counted(tier.domains(), nouns.at(static_cast<std::size_t>(tier.level)));
  return text + '\n';
}

}  // namespace

std::string draw_as_text(const TopologyView& view) {
  std::string text = network_summary(view.network) + '\n';
  TextTree(view).append_below(Graph::root, "", text);
  text += links_as_text(view.network) + '\n';
  if (!view.place_of_rank.empty()) text += hierarchy_as_text(view.place_of_rank);
  text += fmt::format("source: {}{}\n", view.source, view.file.empty() ? "" : ", " + view.file);
  for (const PassedOver& other : view.passed_over) text += fmt::format("  not {}: {}\n", other.source, other.reason);
  return text;
}

}  // namespace topocoll
