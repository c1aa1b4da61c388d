#pragma once

#include <cstdint>

#include <mpi.h>

namespace topocoll::cli::bench {

/// One clock for all ranks of the world, so that they can start a call at the same instant. Without it, the time of a
/// rooted call is mostly the order in which the ranks left the barrier before it. All but now() and wait_until() are
/// collective, and use the host MPI alone.
class JobClock {
 public:
  JobClock();
  JobClock(const JobClock&) = delete;
  JobClock& operator=(const JobClock&) = delete;
  ~JobClock();

  /// Sets each host's clock by that of rank 0. Clocks drift, so this is good for some milliseconds.
  void synchronise();
  /// The soonest instant that every rank will learn of in time.
  double agree_on_start() const;

  double now() const;
  void wait_until(double instant) const;

 private:
  MPI_Comm host_ranks_ = MPI_COMM_NULL;    ///< share a kernel, and so a clock
  MPI_Comm host_leaders_ = MPI_COMM_NULL;  ///< null on all but the first rank of a host
  std::int64_t origin_;                    ///< so that a double resolves nanoseconds however long the host has been up
  double offset_ = 0;
  double notice_ = 0;  ///< how long an agreement takes to reach everyone
};

/// The greatest of all ranks' values.
double over_all_ranks(double value);

}  // namespace topocoll::cli::bench
