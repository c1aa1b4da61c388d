#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "topology/graph.hpp"

namespace topocoll {

/// The InfiniBand or RoCE adapter with the shortest climb from the GPU at this PCI address, such as "mlx5_2". GPUs that
/// are equally near to several share them out. Nothing if the node lacks the GPU or such an adapter.
std::optional<std::string> nearest_nic(const Graph& graph, std::string_view gpu_pci_address);

}  // namespace topocoll
