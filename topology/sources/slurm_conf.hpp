#pragma once

#include "topology/group_level.hpp"
#include "topology/network.hpp"
#include "topology/sources/text.hpp"

// Slurm's topology.conf, and the saved output of `scontrol show topology`.
namespace topocoll {

bool looks_like_slurm_conf(const TextFile& file);
Network read_slurm_conf(const TextFile& file, GroupLevel level);

}  // namespace topocoll
