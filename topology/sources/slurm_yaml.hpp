#pragma once

#include "topology/group_level.hpp"
#include "topology/network.hpp"
#include "topology/sources/text.hpp"

// Slurm's topology.yaml.
namespace topocoll {

bool looks_like_slurm_yaml(const TextFile& file);
/// Reads the first topology that is the cluster's default, or else the first.
Network read_slurm_yaml(const TextFile& file, GroupLevel level);

}  // namespace topocoll
