#include "topology/sources/slurm_yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "topology/sources/slurm_records.hpp"

namespace topocoll {
namespace {

class YamlReader {
 public:
  explicit YamlReader(const TextFile& file) : file_(file) {}

  Network read(GroupLevel level) && {
    const YAML::Node topology = default_topology(YAML::Load(file_.text));
    if (const YAML::Node tree = topology["tree"]) {
      for (const YAML::Node& entry : list(tree, "switches")) {
        records_.add_switch(text(entry, "switch"), text(entry, "nodes"), text(entry, "children"), at(entry));
        if (!entry["nodes"] && !entry["children"]) at(entry).fail("the switch has neither 'nodes:' nor 'children:'");
      }
    } else if (const YAML::Node block = topology["block"]) {
      for (const YAML::Node& entry : list(block, "blocks"))
        records_.add_block(text(entry, "block"), text(entry, "nodes"), at(entry));
      if (block["block_sizes"])
        for (const YAML::Node& size : list(block, "block_sizes")) records_.add_block_size(size.Scalar(), at(size));
    } else if (topology["flat"]) {
      return Network::flat();
    } else {
      at(topology).fail("the topology is none of tree, block and flat");
    }
    return std::move(records_).to_network(level);
  }

 private:
  Where at(const YAML::Node& node) const { return {file_.path, node.Mark().line + 1}; }

  YAML::Node default_topology(const YAML::Node& topologies) const {
    if (!topologies.IsSequence() || topologies.size() == 0) at(topologies).fail("is not a list of topologies");
    for (const YAML::Node& topology : topologies)
      if (const YAML::Node is_default = member(topology, "cluster_default"); is_default && is_default.as<bool>(false))
        return topology;
    return topologies[0];
  }

  YAML::Node member(const YAML::Node& map, const char* key) const {
    if (!map.IsMap()) at(map).fail(fmt::format("expected keys such as '{}:'", key));
    return map[key];
  }

  YAML::Node list(const YAML::Node& map, const char* key) const {
    const YAML::Node value = member(map, key);
    if (!value || !value.IsSequence()) at(map).fail(fmt::format("expected '{}:' with a list", key));
    return value;
  }

  std::string text(const YAML::Node& map, const char* key) const {
    const YAML::Node value = member(map, key);
    if (!value || value.IsNull()) return {};
    if (!value.IsScalar()) at(value).fail(fmt::format("'{}:' must be one text, such as \"n[1-4],m7\"", key));
    return std::string(trim(value.Scalar()));
  }

  const TextFile& file_;
  SlurmRecords records_;
};

}  // namespace

bool looks_like_slurm_yaml(const TextFile& file) {
  Lines lines(file);
  while (const auto line = lines.next()) {
    const std::string_view text = trim(*line);
    if (text.empty() || is_comment(text)) continue;
    const bool opens_list = text.starts_with('-') || text.starts_with('[') || text.starts_with("%YAML");
    return (opens_list || text.starts_with("topology:")) && file.text.find("topology") != std::string::npos;
  }
  return false;
}

Network read_slurm_yaml(const TextFile& file, GroupLevel level) {
  constexpr std::size_t max_yaml_bytes = std::size_t{2} << 20;  // yaml-cpp needs about a hundred times as much memory
  if (file.text.size() > max_yaml_bytes)
    Where{file.path}.fail(fmt::format("is larger than {} MiB, the limit for YAML", max_yaml_bytes >> 20));
  try {
    return YamlReader(file).read(level);
  } catch (const YAML::Exception& error) {
    Where{file.path, error.mark.line + 1}.fail(fmt::format("is not valid YAML: {}", error.msg));
  }
}

}  // namespace topocoll
