#include "topology/nearest_nic.hpp"

#include <algorithm>

#include "topology/spelling.hpp"

namespace topocoll {

std::optional<std::string> nearest_nic(const Graph& graph, std::string_view gpu_pci_address) {
  const std::string address = folded(gpu_pci_address);
  const std::vector<Graph::Id> all_gpus = graph.below(Graph::root, Graph::Kind::gpu);
  const auto gpu = std::ranges::find_if(
      all_gpus, [&](Graph::Id id) { return graph[id].name == address || graph[id].detail.starts_with(address); });
  if (address.empty() || gpu == all_gpus.end()) return std::nullopt;

  for (Graph::Id around = *gpu; around != Graph::root && graph[around].kind != Graph::Kind::node;) {
    around = graph[around].parent;
    std::vector<Graph::Id> nics = graph.below(around, Graph::Kind::nic);
    std::erase_if(nics, [&](Graph::Id id) { return !graph[id].name.starts_with("mlx"); });
    if (nics.empty()) continue;
    const std::vector<Graph::Id> gpus = graph.below(around, Graph::Kind::gpu);
    const std::size_t turn = std::ranges::find(gpus, *gpu) - gpus.begin();
    return graph[nics[turn * nics.size() / gpus.size()]].name;
  }
  return std::nullopt;
}

}  // namespace topocoll
