#include "cli/replay/stopwatch.hpp"

#include <algorithm>
#include <vector>

#include "transport/host_mpi.hpp"
#include "transport/simulation.hpp"

#ifdef SMPI_H
#include <simgrid/barrier.h>
#endif

namespace topocoll::cli {

#ifdef SMPI_H
// The simulator's own barrier takes no simulated time, and sends no message.
Stopwatch::Stopwatch() {
  if (rank_in(MPI_COMM_WORLD) == 0) simulators_barrier_ = sg_barrier_init(size_of(MPI_COMM_WORLD));
  host().Bcast(&simulators_barrier_, sizeof simulators_barrier_, MPI_BYTE, 0, MPI_COMM_WORLD);
}

Stopwatch::~Stopwatch() {
  host().Barrier(MPI_COMM_WORLD);
  if (rank_in(MPI_COMM_WORLD) == 0) sg_barrier_destroy(static_cast<sg_bar_t>(simulators_barrier_));
}

Stopwatch::Lap Stopwatch::time(const std::function<void()>& work) {
  sg_barrier_wait(static_cast<sg_bar_t>(simulators_barrier_));
  const double began = PMPI_Wtime();
  work();
  sg_barrier_wait(static_cast<sg_bar_t>(simulators_barrier_));
  return {began, PMPI_Wtime() - began};
}
#else
Stopwatch::Stopwatch() = default;
Stopwatch::~Stopwatch() = default;

Stopwatch::Lap Stopwatch::time(const std::function<void()>& work) {
  constexpr double longest_drift = 5e-3;
  double start = clock_.agree_on_start();
  if (start - synchronised_at_ > longest_drift) {
    clock_.synchronise();
    synchronised_at_ = start = clock_.agree_on_start();
  }
  const double began = PMPI_Wtime() + start - clock_.now();
  clock_.wait_until(start);
  work();
  return {began, bench::over_all_ranks(clock_.now() - start)};
}
#endif

double Stopwatch::typical(const std::function<void()>& work, double seconds) {
  constexpr double most_runs = 300;
  if (simulated) return time(work).seconds;
  const double start = clock_.now();
  time(work);
  const double each = bench::over_all_ranks(clock_.now() - start);
  std::vector<double> times(static_cast<std::size_t>(std::clamp(seconds / each, 1.0, most_runs)));
  for (double& one : times) one = time(work).seconds;
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace topocoll::cli
