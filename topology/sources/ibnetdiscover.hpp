#pragma once

#include "topology/group_level.hpp"
#include "topology/network.hpp"
#include "topology/sources/text.hpp"

// The saved output of InfiniBand's `ibnetdiscover`, in its default layout or that of `-p`.
namespace topocoll {

bool looks_like_ibnetdiscover(const TextFile& file);
Network read_ibnetdiscover(const TextFile& file, GroupLevel level);

}  // namespace topocoll
