#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "topology/views/dot.hpp"

namespace topocoll {
namespace {

// Beyond these a page can no longer be read, so detail gives way to counts.
constexpr std::size_t most_switch_rows = 640;
constexpr std::size_t most_switch_rows_in_ring = 96;
constexpr std::size_t most_groups = 640;
constexpr std::size_t most_groups_in_ring = 40;
constexpr std::size_t rows_in_column = 26;

class NetworkPicture {
 public:
  explicit NetworkPicture(const TopologyView& view)
      : view_(view), graph_(view.network.graph()), groups_(graph_.children(Graph::root)) {
    for (const Graph::Link& link : graph_.links())
      if (link.medium == Graph::Medium::global) cables_.push_back(link);
    is_ring_ = !cables_.empty() && groups_.size() <= most_groups_in_ring;
    const std::size_t switches = graph_.below(Graph::root, Graph::Kind::network_switch).size();
    shows_switches_ = switches <= (is_ring_ ? most_switch_rows_in_ring : most_switch_rows);
  }

  std::string draw() const {
    std::string dot = is_ring_ ? "layout=neato; overlap=scale; sep=\"+25\"; outputorder=edgesfirst;\n"
                               : "layout=osage; pack=14; packmode=array_it;\n";
    dot += "node [shape=plain];\n";
    for (std::size_t index = 0; index < std::min(groups_.size(), most_groups); ++index)
      dot += fmt::format("p{} [{}label=<{}>];\n", groups_[index], is_ring_ ? position_in_ring(index) : "",
                         group_table(groups_[index]));
    if (groups_.size() > most_groups)
      dot += fmt::format("more [label=\"and {} more\"];\n", groups_.size() - most_groups);
    return is_ring_ ? dot + global_edges() : dot;
  }

 private:
  std::string position_in_ring(std::size_t index) const {
    const double angle = 2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(groups_.size());
    return fmt::format("pos=\"{:.4f},{:.4f}!\", ", -std::cos(angle), std::sin(angle));
  }

  std::string population(Graph::Id part) const {
    const std::vector<Graph::Id> hosts = graph_.below(part, Graph::Kind::node);
    std::size_t ranks = 0;
    for (const Graph::Id host : hosts)
      if (view_.ranks_of_host.contains(host)) ranks += view_.ranks_of_host.at(host).size();
    return counted(hosts.size(), "host") + (ranks > 0 ? ", " + counted(ranks, "rank") : "");
  }

  std::string switch_cells(Graph::Id id) const {
    return fmt::format(R"(<td align="left" bgcolor="#dce9f5">{}</td><td align="left">{}</td><td align="right">{}</td>)",
                       dot_text(graph_[id].name, 28), dot_text(list_of_names(graph_, graph_.children(id)), 32),
                       population(id));
  }

  std::string group_table(Graph::Id group) const {
    const std::vector<Graph::Id> switches = graph_.children(group);
    // A large group spreads over columns, and keeps roughly the shape of a page.
    const auto rows = std::max(rows_in_column, static_cast<std::size_t>(std::sqrt(switches.size() * 10)));
    const std::size_t columns = shows_switches_ ? (switches.size() + rows - 1) / rows : 1;
    std::string table =
        fmt::format(R"(<table color="#1f4e79" bgcolor="white" cellborder="0" cellspacing="0" cellpadding="3">)"
                    R"(<tr><td colspan="{}" bgcolor="#1f4e79"><font color="white"><b>group {}</b></font></td></tr>)",
                    3 * columns, dot_text(graph_[group].name));
    for (std::size_t row = 0; shows_switches_ && row < std::min(rows, switches.size()); ++row) {
      table += "<tr>";
      for (std::size_t index = row; index < switches.size(); index += rows) table += switch_cells(switches[index]);
      table += "</tr>";
    }
    if (!shows_switches_ || switches.size() > 1)
      table += fmt::format(R"(<tr><td colspan="{}" bgcolor="#f0f0f0">{}{}{}</td></tr>)", 3 * columns,
                           counted(switches.size(), "switch"), shows_switches_ ? ", " : "<br/>", population(group));
    return table + "</table>";
  }

  /// One line for each pair of groups. While there are few, each end names its switches.
  std::string global_edges() const {
    constexpr std::size_t most_labelled = 15;
    std::map<std::pair<Graph::Id, Graph::Id>, std::pair<std::vector<Graph::Id>, std::vector<Graph::Id>>> bundles;
    for (Graph::Link cable : cables_) {
      if (graph_[cable.a].parent > graph_[cable.b].parent) std::swap(cable.a, cable.b);
      auto& [tails, heads] = bundles[{graph_[cable.a].parent, graph_[cable.b].parent}];
      tails.push_back(cable.a);
      heads.push_back(cable.b);
    }
    const bool are_few = bundles.size() <= most_labelled;
    std::string dot = fmt::format("edge [color=\"#d9822b{}\", labeldistance=2, labelangle=18];\n", are_few ? "" : "80");
    for (const auto& [groups, ends] : bundles) {
      dot += fmt::format("p{} -- p{} [penwidth={:.1f}", groups.first, groups.second, 1 + std::log2(ends.first.size()));
      if (are_few)
        dot += fmt::format(", taillabel=<{}>, headlabel=<{}>", dot_text(list_of_names(graph_, ends.first), 24),
                           dot_text(list_of_names(graph_, ends.second), 24));
      dot += "];\n";
    }
    return dot;
  }

  const TopologyView& view_;
  const Graph& graph_;
  std::vector<Graph::Id> groups_;
  std::vector<Graph::Link> cables_;
  bool is_ring_;
  bool shows_switches_;
};

}  // namespace

std::string network_as_dot(const TopologyView& view) { return NetworkPicture(view).draw(); }

}  // namespace topocoll
