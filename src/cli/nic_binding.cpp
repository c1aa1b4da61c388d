#include "cli/nic_binding.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "cli/launcher.hpp"
#include "topocoll/device.hpp"
#include "topology/input_error.hpp"
#include "topology/nearest_nic.hpp"
#include "topology/sources/hwloc_node.hpp"
#include "transport/device/modules.hpp"

namespace topocoll::cli {

void bind_to_nearest_nic() {
  constexpr const char* variable = "UCX_NET_DEVICES";
  if (std::getenv(variable)) return;
  const int gpus = device_count();
  if (gpus == 0) throw InputError("--nearest-nic: no GPU is available");
  const gpu::PciAddress address = gpu::driver().pci_address_of(static_cast<int>(rank_on_its_node() % gpus));

  Graph graph;
  HwlocNode(HwlocNode::Detail::devices).add_to(graph, graph.add({Graph::Kind::node, Graph::root, {}, {}}));
  const std::optional<std::string> nic = nearest_nic(graph, address.data());
  if (!nic)
    throw InputError(
        fmt::format("--nearest-nic: hwloc shows no InfiniBand or RoCE adapter for the GPU at {}", address.data()));
  setenv(variable, fmt::format("{}:1", *nic).c_str(), 1);
}

}  // namespace topocoll::cli
