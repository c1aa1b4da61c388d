#include "cli/bench/clock.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>
#include <vector>

#include "transport/clock_correction.hpp"
#include "transport/host_mpi.hpp"
#include "transport/simulation.hpp"

#ifdef SMPI_H
#include <simgrid/actor.h>
#endif

namespace topocoll::cli::bench {
namespace {

std::int64_t ticks() {
  if (simulated) return std::llround(PMPI_Wtime() * 1e9);
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

double over_all_ranks(double value) {
  host().Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

JobClock::JobClock() : origin_(ticks()) {
  if (simulated)
    PMPI_Comm_dup(MPI_COMM_WORLD, &host_ranks_);
  else
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host_ranks_);
  PMPI_Comm_split(MPI_COMM_WORLD, rank_in(host_ranks_) == 0 ? 0 : MPI_UNDEFINED, 0, &host_leaders_);
  host().Bcast(&origin_, 1, MPI_INT64_T, 0, host_ranks_);
  synchronise();

  std::array<double, 15> delays{};
  for (double& delay : delays) {
    const double last_arrival = over_all_ranks(now());
    delay = over_all_ranks(now() - last_arrival);
  }
  std::ranges::sort(delays);
  // Generous, because an agreement that follows a long call finds the caches cold.
  notice_ = 3 * delays[delays.size() / 2] + 10e-6;
}

JobClock::~JobClock() {
  PMPI_Comm_free(&host_ranks_);
  if (host_leaders_ != MPI_COMM_NULL) PMPI_Comm_free(&host_leaders_);
}

void JobClock::synchronise() {
  if (host_leaders_ != MPI_COMM_NULL) {
    std::vector<int> leaders(size_of(host_leaders_));
    std::iota(leaders.begin(), leaders.end(), 0);
    offset_ += clock_correction(leaders, host_leaders_, [this] { return now(); });
  }
  host().Bcast(&offset_, 1, MPI_DOUBLE, 0, host_ranks_);
}

double JobClock::agree_on_start() const { return over_all_ranks(now()) + notice_; }

double JobClock::now() const { return static_cast<double>(ticks() - origin_) * 1e-9 + offset_; }

void JobClock::wait_until(double instant) const {
#ifdef SMPI_H
  if (now() < instant) sg_actor_sleep_for(instant - now());
#else
  while (now() < instant - 50e-6) std::this_thread::yield();
  while (now() < instant) {
  }
#endif
}

}  // namespace topocoll::cli::bench
