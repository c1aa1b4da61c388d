#include "topology/sources/hwloc_parts.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include <fmt/core.h>
#include <hwloc.h>

#include "topology/sources/text.hpp"

namespace topocoll {
namespace {

using Kind = Graph::Kind;
using Medium = Graph::Medium;

std::string binary_size(std::uint64_t bytes) {
  if (bytes >= std::uint64_t{10} << 30) return fmt::format("{} GiB", (bytes + (1U << 29)) >> 30);
  return bytes >= std::uint64_t{4} << 20 ? fmt::format("{} MiB", bytes >> 20) : fmt::format("{} KiB", bytes >> 10);
}

std::string info_of(hwloc_obj_t object, const char* name) {
  const char* const value = hwloc_obj_get_info_by_name(object, name);
  return value ? std::string(trim(value)) : "";
}

/// The name of the device's first driver handle that begins with one of the prefixes, earlier prefixes first.
std::string handle_name(hwloc_obj_t device, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes)
    for (hwloc_obj_t handle = device->io_first_child; handle; handle = handle->next_sibling)
      if (handle->name && std::string_view(handle->name).starts_with(prefix)) return handle->name;
  return {};
}

std::string gpu_handle_name(hwloc_obj_t device) {
  return handle_name(device, {"cuda", "rsmi", "nvml", "ze", "opencl"});
}

/// Goes by the PCI device, because one GPU can have three driver handles, or none.
std::optional<Kind> device_kind(hwloc_obj_t object) {
  if (object->type != HWLOC_OBJ_PCI_DEVICE) return std::nullopt;
  constexpr unsigned nvidia = 0x10de;
  constexpr unsigned amd = 0x1002;
  const unsigned vendor = object->attr->pcidev.vendor_id;
  const unsigned pci_class = object->attr->pcidev.class_id;
  const bool is_display = pci_class >> 8 == 0x03;
  const bool is_accelerator = pci_class >> 8 == 0x12;
  const bool is_plain_vga = pci_class == 0x0300;  // such as the management controller's
  if ((object->subtype && std::string_view(object->subtype) == "NVSwitch") || (vendor == nvidia && pci_class == 0x0680))
    return Kind::gpu_switch;
  if (!gpu_handle_name(object).empty() || (is_display && !is_plain_vga)) return Kind::gpu;
  if ((is_display || is_accelerator) && (vendor == nvidia || vendor == amd)) return Kind::gpu;
  if (pci_class >> 8 == 0x02 || pci_class == 0x0c06) return Kind::nic;  // network controllers, and old InfiniBand
  return std::nullopt;
}

Graph::Part device_part(hwloc_obj_t device, Kind kind, Graph::Id parent) {
  const auto& pci = device->attr->pcidev;
  const std::string address = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", +pci.domain, pci.bus, pci.dev, pci.func);
  const std::string name =
      kind == Kind::gpu ? gpu_handle_name(device) : handle_name(device, {"mlx", "hfi", "rdma", ""});
  std::string detail = info_of(device, "PCIDevice");
  if (!name.empty()) detail = detail.empty() ? address : fmt::format("{}, {}", address, detail);
  return {kind, parent, name.empty() ? address : name, detail};
}

bool leads_to_device(hwloc_obj_t object) {
  for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling)
    if (leads_to_device(child)) return true;
  return device_kind(object).has_value();
}

class HwlocCopier {
 public:
  HwlocCopier(hwloc_topology_t topology, Graph& graph) : topology_(topology), graph_(graph) {
    for (const hwloc_obj_type_t type : {HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE})
      if (hwloc_get_nbobjs_by_type(topology, type) != 0) last_cache_ = type;
  }

  std::vector<Graph::Id> copy(Graph::Id node) && {
    copy_processors(hwloc_get_root_obj(topology_), node);
    copy_links("NVLinkBandwidth", Medium::nvlink);
    copy_links("XGMIBandwidth", Medium::xgmi);
    return std::move(core_of_cpu_);
  }

 private:
  Graph::Id add(hwloc_obj_t object, Kind kind, Graph::Id parent, std::string detail) {
    const unsigned number = kind == Kind::numa ? object->os_index : object->logical_index;
    return part_of_[object] = graph_.add({kind, parent, std::to_string(number), std::move(detail)});
  }

  void copy_processors(hwloc_obj_t object, Graph::Id parent) {
    if (object->type == HWLOC_OBJ_PACKAGE) parent = add(object, Kind::package, parent, info_of(object, "CPUModel"));
    if (object->type == last_cache_)
      parent = add(object, Kind::cache, parent,
                   fmt::format("L{}, {}", object->attr->cache.depth, binary_size(object->attr->cache.size)));
    parent = copy_memory(object, parent);
    const bool is_cpu = object->type == HWLOC_OBJ_PU;
    if (object->type == HWLOC_OBJ_CORE || (is_cpu && graph_.enclosing(parent, Kind::core) == Graph::none))
      parent = add(object, Kind::core, parent, {});
    if (constexpr unsigned max_cpus = 1 << 20; is_cpu && object->os_index < max_cpus) {
      core_of_cpu_.resize(std::max<std::size_t>(core_of_cpu_.size(), object->os_index + 1), Graph::none);
      core_of_cpu_[object->os_index] = parent;
    }
    for (hwloc_obj_t child = object->first_child; child; child = child->next_sibling) copy_processors(child, parent);
    for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling) copy_devices(child, parent);
  }

  /// hwloc puts memory beside the cores that are local to it. Here the first NUMA node holds them, and is returned.
  Graph::Id copy_memory(hwloc_obj_t object, Graph::Id parent) {
    Graph::Id first = parent;
    for (hwloc_obj_t memory = object->memory_first_child; memory; memory = memory->next_sibling) {
      if (memory->type != HWLOC_OBJ_NUMANODE) continue;
      const Graph::Id numa = add(memory, Kind::numa, parent, binary_size(memory->attr->numanode.local_memory));
      if (first == parent) first = numa;
    }
    return first;
  }

  /// A bridge is kept only where it brings devices together.
  void copy_devices(hwloc_obj_t object, Graph::Id parent) {
    if (const std::optional<Kind> kind = device_kind(object)) {
      part_of_[object] = graph_.add(device_part(object, *kind, parent), Medium::pcie, object->attr->pcidev.linkspeed);
      return;
    }
    std::vector<hwloc_obj_t> branches;
    for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling)
      if (leads_to_device(child)) branches.push_back(child);
    if (branches.size() > 1 && object->type == HWLOC_OBJ_BRIDGE) {
      const auto& bridge = object->attr->bridge;
      const std::string bus =
          fmt::format("{:04x}:{:02x}", +bridge.downstream.pci.domain, bridge.downstream.pci.secondary_bus);
      const float gb_per_s = bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI ? bridge.upstream.pci.linkspeed : 0;
      parent = graph_.add({Kind::pcie_bridge, parent, bus, {}}, Medium::pcie, gb_per_s);
    }
    for (hwloc_obj_t branch : branches) copy_devices(branch, parent);
  }

  Graph::Id part_of(hwloc_obj_t object) const {
    while (object && object->type == HWLOC_OBJ_OS_DEVICE) object = object->parent;
    const auto found = part_of_.find(object);
    return found == part_of_.end() ? Graph::none : found->second;
  }

  void copy_links(const char* matrix_name, Medium medium) {
    hwloc_distances_s* matrix = nullptr;
    unsigned count = 1;
    if (hwloc_distances_get_by_name(topology_, matrix_name, &count, &matrix, 0) != 0 || count == 0) return;
    const std::size_t size = matrix->nbobjs;
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t column = row + 1; column < size; ++column) {
        const auto mb_per_s = std::max(matrix->values[row * size + column], matrix->values[column * size + row]);
        const Graph::Link link{part_of(matrix->objs[row]), part_of(matrix->objs[column]), medium,
                               static_cast<float>(mb_per_s) / 1000};
        if (mb_per_s > 0 && link.a != Graph::none && link.b != Graph::none && link.a != link.b) graph_.join(link);
      }
    }
    hwloc_distances_release(topology_, matrix);
  }

  hwloc_topology_t topology_;
  Graph& graph_;
  std::optional<hwloc_obj_type_t> last_cache_;
  std::map<hwloc_obj_t, Graph::Id> part_of_;
  std::vector<Graph::Id> core_of_cpu_;
};

}  // namespace

std::vector<Graph::Id> add_hwloc_parts(hwloc_topology* topology, Graph& graph, Graph::Id node) {
  return HwlocCopier(topology, graph).copy(node);
}

}  // namespace topocoll
