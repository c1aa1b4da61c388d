#pragma once

#include <string_view>

#include "topology/group_level.hpp"
#include "topology/network.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

/// A kind of topology file that we read.
struct TopologyFormat {
  std::string_view name;
  bool (*recognises)(const TextFile&);
  Network (*read)(const TextFile&, GroupLevel);
};

/// Goes by the content, not the file's name. Throws InputError if it is in no format that we know.
const TopologyFormat& format_of(const TextFile& file);

/// Reads a file in any format. The network has hosts, or is flat.
Network read_topology(const TextFile& file, GroupLevel level = GroupLevel());

}  // namespace topocoll
