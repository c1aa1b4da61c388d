#pragma once

#include <cstddef>

#include "cli/bench/cell.hpp"
#include "cli/bench/clock.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli::bench {

/// The entry points that a program reaches, which are the interposer's.
const HostMpi& interposed();

struct Timing {
  double seconds = 0;  ///< the median, from the common start until the last rank returns
  bool is_right = true;
};

struct Comparison {
  std::size_t bytes = 0;
  int samples = 0;
  Timing host, ours;

  double speedup() const { return host.seconds / ours.seconds; }
};

/// Times the cell on the host MPI and on topocoll in turns, for about `seconds` in all. Collective over the world.
Comparison compare(const Cell& cell, JobClock& clock, double seconds);

}  // namespace topocoll::cli::bench
