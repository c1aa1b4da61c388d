#pragma once

#include <string>

#include "topology/group_level.hpp"
#include "topology/network.hpp"
#include "topology/sources/text.hpp"

// Our own format: a CSV table with the columns host, group and switch, and an optional second table of global links
// with the columns group_a, switch_a, group_b and switch_b.
namespace topocoll {

bool looks_like_host_map(const TextFile& file);
Network read_host_map(const TextFile& file, GroupLevel level);
std::string write_host_map(const Network& network);

}  // namespace topocoll
