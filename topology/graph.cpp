#include "topology/graph.hpp"

#include <algorithm>
#include <array>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/filtered_graph.hpp>

namespace topocoll {
namespace {

using Adjacency = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, Graph::Part, Graph::Link>;

bool in_tree(const Graph::Link& link) {
  return link.medium == Graph::Medium::nesting || link.medium == Graph::Medium::pcie;
}

struct IsGpuFabric {
  const Adjacency* graph = nullptr;

  bool operator()(Adjacency::edge_descriptor edge) const {
    const Graph::Link& link = (*graph)[edge];
    const auto forwards = [&](Graph::Id end) {
      return (*graph)[end].kind == Graph::Kind::gpu || (*graph)[end].kind == Graph::Kind::gpu_switch;
    };
    return !in_tree(link) && forwards(link.a) && forwards(link.b);
  }
};

}  // namespace

struct Graph::Storage {
  Adjacency graph;
};

Graph::Graph() : storage_(std::make_unique<Storage>()) { add_vertex(storage_->graph); }
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Graph::Id Graph::add(Part part, Medium medium, float gb_per_s) {
  Adjacency& graph = storage_->graph;
  const auto id = static_cast<Id>(add_vertex(graph));
  add_edge(part.parent, id, Link{part.parent, id, medium, gb_per_s}, graph);
  graph[id] = std::move(part);
  return id;
}

void Graph::join(const Link& link) {
  Adjacency& graph = storage_->graph;
  const auto [sparse, dense] =
      std::minmax(link.a, link.b, [&](Id a, Id b) { return out_degree(a, graph) < out_degree(b, graph); });
  for (const auto edge : boost::make_iterator_range(out_edges(sparse, graph)))
    if (static_cast<Id>(target(edge, graph)) == dense && !in_tree(graph[edge])) return;
  add_edge(link.a, link.b, link, graph);
}

const Graph::Part& Graph::operator[](Id id) const { return storage_->graph[id]; }

std::vector<Graph::Id> Graph::children(Id id) const {
  const Adjacency& graph = storage_->graph;
  std::vector<Id> found;
  for (const auto edge : boost::make_iterator_range(out_edges(id, graph)))
    if (in_tree(graph[edge]) && graph[edge].a == id) found.push_back(graph[edge].b);
  return found;
}

Graph::Link Graph::uplink(Id id) const {
  const Adjacency& graph = storage_->graph;
  return id == root ? Link{} : graph[*out_edges(id, graph).first];  // a part is born with this edge
}

std::vector<Graph::Link> Graph::links() const {
  const Adjacency& graph = storage_->graph;
  std::vector<Link> found;
  for (const auto edge : boost::make_iterator_range(edges(graph)))
    if (!in_tree(graph[edge])) found.push_back(graph[edge]);
  return found;
}

Graph::Id Graph::enclosing(Id id, Kind kind) const {
  while (id != none && (*this)[id].kind != kind) id = (*this)[id].parent;
  return id;
}

std::vector<Graph::Id> Graph::below(Id id, Kind kind) const {
  std::vector<Id> found;
  const auto visit = [&](const auto& self, Id parent) -> void {
    for (const Id child : children(parent)) {
      if ((*this)[child].kind == kind) found.push_back(child);
      self(self, child);
    }
  };
  visit(visit, id);
  return found;
}

std::vector<Graph::Id> Graph::nearest(Id id, Kind kind) const {
  std::vector<Id> found;
  for (Id around = id; found.empty() && around != root && (*this)[around].kind != Kind::node;) {
    around = (*this)[around].parent;
    found = below(around, kind);
    std::erase(found, id);
  }
  return found;
}

std::vector<std::vector<Graph::Id>> Graph::gpu_islands() const {
  const Adjacency& graph = storage_->graph;
  std::vector<int> island_of(num_vertices(graph));
  std::vector<std::vector<Id>> islands(
      boost::connected_components(boost::make_filtered_graph(graph, IsGpuFabric{&graph}), island_of.data()));
  // hwloc cannot see the cables between GPU switches, but a node's switches form one crossbar.
  const std::vector<Id> gpu_switches = below(root, Kind::gpu_switch);
  for (const Id gpu_switch : gpu_switches)
    std::ranges::replace(island_of, int{island_of[gpu_switch]}, int{island_of[gpu_switches.front()]});
  for (const Id gpu : below(root, Kind::gpu)) islands[island_of[gpu]].push_back(gpu);
  std::erase_if(islands, [](const std::vector<Id>& island) { return island.size() < 2; });
  return islands;
}

std::string_view name_of(Graph::Kind kind) {
  constexpr std::array names{"machine", "group", "switch",      "node", "package",    "numa",
                             "cache",   "core",  "pcie_bridge", "gpu",  "gpu_switch", "nic"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Graph::Medium medium) {
  constexpr std::array names{"nesting", "PCIe", "NVLink", "XGMI", "global"};
  return names.at(static_cast<std::size_t>(medium));
}

}  // namespace topocoll
