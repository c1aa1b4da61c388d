#include "topology/sources/switch_tree.hpp"

#include <algorithm>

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

constexpr int unreached = -1;

/// The switches that the climb has reached form sets, and `head_of` gives each one's lowest member. This replaces each
/// set by its members' parents, merging sets that share one. Returns, for each old head, a member of its new set.
std::vector<int> climb_one_level(const std::vector<SwitchTree::Switch>& switches, std::vector<int>& head_of) {
  boost::disjoint_sets_with_storage<> sets(switches.size());
  std::vector<int> above_head(switches.size(), unreached);
  std::vector<bool> reached(switches.size());
  const auto climb = [&](int head, int to) {
    if (above_head[head] == unreached) above_head[head] = to;
    sets.union_set(above_head[head], to);
    reached[to] = true;
  };
  for (int index = 0; index < std::ssize(switches); ++index) {
    if (head_of[index] == unreached) continue;
    for (const int parent : switches[index].parents) climb(head_of[index], parent);
    if (switches[index].parents.empty()) climb(head_of[index], index);
  }

  std::vector<int> head_of_set(switches.size(), unreached);
  for (int index = 0; index < std::ssize(switches); ++index) {
    int& head = head_of_set[sets.find_set(index)];
    if (reached[index] && head == unreached) head = index;
    head_of[index] = head;
  }
  return above_head;
}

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
  std::vector<int> head_of(switches_.size());
  for (int index = 0; index < size(); ++index) head_of[index] = switches_[index].hosts.empty() ? unreached : index;
  std::vector<int> head_of_leaf = head_of;
  for (int step = 0; step < height; ++step) {
    const std::vector<int> above_head = climb_one_level(switches_, head_of);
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
