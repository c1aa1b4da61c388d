#include "topology/sources/switch_tree.hpp"

#include <algorithm>
#include <numeric>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/pending/disjoint_sets.hpp>

namespace topocoll {
namespace {

using UpwardGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// Keeps the path of the search, whose end is a cycle when an edge leads back into it.
class CycleFinder : public boost::default_dfs_visitor {
 public:
  explicit CycleFinder(std::vector<int>& cycle) : cycle_(&cycle) {}

  void discover_vertex(std::size_t vertex, const UpwardGraph& /*graph*/) { path_.push_back(static_cast<int>(vertex)); }
  void finish_vertex(std::size_t /*vertex*/, const UpwardGraph& /*graph*/) { path_.pop_back(); }
  void back_edge(UpwardGraph::edge_descriptor edge, const UpwardGraph& graph) {
    if (cycle_->empty()) cycle_->assign(std::ranges::find(path_, static_cast<int>(target(edge, graph))), path_.end());
  }

 private:
  std::vector<int>* cycle_;
  std::vector<int> path_;
};

}  // namespace

int SwitchTree::add(std::string name) {
  switches_.push_back({std::move(name), {}, {}});
  return size() - 1;
}

std::vector<int> SwitchTree::find_cycle() const {
  UpwardGraph graph(switches_.size());
  for (int child = 0; child < size(); ++child)
    for (const int parent : switches_[child].parents) add_edge(child, parent, graph);
  std::vector<int> cycle;
  std::vector<boost::default_color_type> colors(switches_.size());
  if (size() > 0) boost::depth_first_search(graph, CycleFinder(cycle), colors.data());
  return cycle;
}

std::vector<int> SwitchTree::group_heads(int height) const {
  // The climb goes level by level. Each switch that it has reached belongs to one set, and the lowest one heads it.
  constexpr int unreached = -1;
  std::vector<int> head_of_leaf(switches_.size());
  std::iota(head_of_leaf.begin(), head_of_leaf.end(), 0);
  std::vector<int> head_of = head_of_leaf;
  for (int index = 0; index < size(); ++index)
    if (switches_[index].hosts.empty()) head_of[index] = head_of_leaf[index] = unreached;

  for (int step = 0; step < height; ++step) {
    boost::disjoint_sets_with_storage<> sets(switches_.size());
    std::vector<int> above_head(switches_.size(), unreached);
    std::vector<bool> reached(switches_.size());
    const auto climb = [&](int head, int to) {
      if (above_head[head] == unreached) above_head[head] = to;
      sets.union_set(above_head[head], to);
      reached[to] = true;
    };
    for (int index = 0; index < size(); ++index) {
      if (head_of[index] == unreached) continue;
      for (const int parent : switches_[index].parents) climb(head_of[index], parent);
      if (switches_[index].parents.empty()) climb(head_of[index], index);
    }

    std::vector<int> head_of_set(switches_.size(), unreached);
    for (int index = 0; index < size(); ++index) {
      int& head = head_of_set[sets.find_set(index)];
      if (reached[index] && head == unreached) head = index;
      head_of[index] = head;
    }
    for (int& head : head_of_leaf)
      if (head != unreached) head = head_of[above_head[head]];
  }
  return head_of_leaf;
}

Network SwitchTree::to_network(GroupLevel level) const {
  const std::vector<int> heads = group_heads(level.height());
  Network network;
  for (int index = 0; index < size(); ++index) {
    Graph::Id leaf = Graph::none;
    for (const std::string& host : switches_[index].hosts) {
      if (network.has_host(host)) continue;
      if (leaf == Graph::none)
        leaf = network.add_switch(level.is_none() ? whole_network : std::string_view(switches_[heads[index]].name),
                                  switches_[index].name);
      network.add_host(host, leaf);
    }
  }
  return network;
}

}  // namespace topocoll
