#pragma once

#include <mpi.h>

#include "topology/discovery_options.hpp"
#include "topology/job_map.hpp"

namespace topocoll {

/// Finds where every rank runs. Collective over `job`; `node` holds the ranks that really share the caller's host.
/// Rank 0 alone reads the options and any file. A user's mistake makes every rank throw the same InputError.
JobMap discover(MPI_Comm job, MPI_Comm node, const DiscoveryOptions& options);

}  // namespace topocoll
