#include "topology/sources/hwloc_node.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <hwloc.h>

#include "topology/input_error.hpp"
#include "topology/sources/hwloc_parts.hpp"

namespace topocoll {
namespace {

hwloc_topology_t new_hwloc_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw InputError("hwloc cannot start");
  return topology;
}

int line_at(const TextFile& file, std::size_t offset) {
  const std::string_view before = std::string_view(file.text).substr(0, offset);
  return 1 + static_cast<int>(std::ranges::count(before, '\n'));
}

/// hwloc gives no reason for refusing a file, so this looks for the usual ones.
[[noreturn]] void explain_refusal(const TextFile& xml) {
  constexpr std::string_view versioned = "<topology version=\"";
  if (const std::size_t tag = xml.text.find(versioned); tag != std::string::npos) {
    std::string_view rest = std::string_view(xml.text).substr(tag + versioned.size());
    const std::string_view version = take_until(rest, "\"");
    if (parse_number(version.substr(0, version.find('.'))) > hwloc_get_api_version() >> 16)
      Where{xml.path, line_at(xml, tag)}.fail(
          fmt::format("is hwloc XML of version {}, which the installed hwloc {} refuses; export it in an older "
                      "version, or build topocoll with a newer hwloc",
                      quote(version), HWLOC_VERSION));
  }
  if (xml.text.find("</topology>") == std::string::npos)
    Where{xml.path, line_at(xml, xml.text.size())}.fail("the hwloc XML ends before </topology>");
  Where{xml.path}.fail("hwloc cannot read it; HWLOC_XML_VERBOSE=1 shows the line and the cause");
}

}  // namespace

HwlocNode::HwlocNode() : topology_(new_hwloc_topology(), hwloc_topology_destroy) {
  // A launcher may confine each rank to its own cores, and one rank looks on behalf of all.
  hwloc_topology_set_flags(topology_.get(), HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
}

HwlocNode::HwlocNode(Detail detail) : HwlocNode() {
  hwloc_topology_t topology = topology_.get();
  // "x86" moves the calling thread to every CPU in turn, and "gl" tries to open displays.
  for (const char* component : {"x86", "gl"})
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_L1CACHE, HWLOC_TYPE_FILTER_KEEP_NONE);
  if (detail == Detail::devices) hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_load(topology) != 0)
    throw InputError(fmt::format("hwloc cannot describe this node: {}", std::strerror(errno)));
}

HwlocNode::HwlocNode(const TextFile& xml) : HwlocNode() {
  hwloc_topology_t topology = topology_.get();
  hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
  const std::string text(trim(xml.text));
  if (hwloc_topology_set_xmlbuffer(topology, text.c_str(), static_cast<int>(text.size()) + 1) != 0 ||
      hwloc_topology_load(topology) != 0)
    explain_refusal(xml);
}

std::string HwlocNode::host_name() const {
  const char* const name = hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology_.get()), "HostName");
  return name && is_host_name(name) ? name : "localhost";
}

CacheSizes HwlocNode::cache_sizes() const {
  const auto size_of_first = [&](hwloc_obj_type_t type) -> std::size_t {
    const hwloc_obj* const cache = hwloc_get_obj_by_type(topology_.get(), type, 0);
    return cache ? cache->attr->cache.size : 0;
  };
  return {size_of_first(HWLOC_OBJ_L2CACHE), size_of_first(HWLOC_OBJ_L3CACHE)};
}

std::vector<Graph::Id> HwlocNode::add_to(Graph& graph, Graph::Id node) const {
  return add_hwloc_parts(topology_.get(), graph, node);
}

bool looks_like_hwloc_xml(const TextFile& file) {
  return trim(file.text).starts_with('<') && file.text.find("<topology") != std::string::npos;
}

}  // namespace topocoll
