#include "cli/bench/clock.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <thread>

#include "transport/host_mpi.hpp"
#include "transport/simulation.hpp"

#ifdef SMPI_H
#include <simgrid/actor.h>
#endif

namespace topocoll::cli::bench {
namespace {

constexpr int round_trips = 8;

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

// The time spreads along a binomial tree: in each round, the hosts that have it double.
void JobClock::synchronise() {
  if (host_leaders_ != MPI_COMM_NULL) {
    const int me = rank_in(host_leaders_);
    const int hosts = size_of(host_leaders_);
    for (int done = 1; done < hosts; done *= 2) {
      if (me < done && me + done < hosts) lead(me + done);
      if (me >= done && me < 2 * done) follow(me - done);
    }
  }
  host().Bcast(&offset_, 1, MPI_DOUBLE, 0, host_ranks_);
}

// The parent read its clock about half way through a round trip, and the shortest trip leaves the least doubt.
void JobClock::follow(int parent) {
  double shortest = std::numeric_limits<double>::infinity();
  double correction = 0;
  for (int trip = 0; trip < round_trips; ++trip) {
    const double asked = now();
    double answer = 0;
    PMPI_Sendrecv(&asked, 1, MPI_DOUBLE, parent, 0, &answer, 1, MPI_DOUBLE, parent, 0, host_leaders_,
                  MPI_STATUS_IGNORE);
    if (const double took = now() - asked; took < shortest) {
      shortest = took;
      correction = answer - (asked + took / 2);
    }
  }
  offset_ += correction;
}

void JobClock::lead(int child) const {
  for (int trip = 0; trip < round_trips; ++trip) {
    double time = 0;
    PMPI_Recv(&time, 1, MPI_DOUBLE, child, 0, host_leaders_, MPI_STATUS_IGNORE);
    time = now();
    PMPI_Send(&time, 1, MPI_DOUBLE, child, 0, host_leaders_);
  }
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
