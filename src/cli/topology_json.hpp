#pragma once

#include <string>

#include "topology/views/view.hpp"

namespace topocoll::cli {

std::string topology_as_json(const TopologyView& view);

}  // namespace topocoll::cli
