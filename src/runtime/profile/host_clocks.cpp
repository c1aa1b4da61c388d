#include "runtime/profile/host_clocks.hpp"

#include "transport/clock_correction.hpp"
#include "transport/private_comm.hpp"

namespace topocoll {
namespace {

double seconds_of_host() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Reads both clocks until no interruption has come between them.
Instant instant_on_host() {
  constexpr double undisturbed = 1e-6;
  constexpr int most_attempts = 100;
  for (int attempt = 1;; ++attempt) {
    const double before = seconds_of_host();
    const Ticks ticks = read_ticks();
    const double after = seconds_of_host();
    if (after - before < undisturbed || attempt == most_attempts) return {ticks, (before + after) / 2};
  }
}

}  // namespace

HostClocks::HostClocks(MPI_Comm job) : job_(job), own_leader_(rank_in(job)) {
  if (simulated) return;
  host().Bcast(&own_leader_, 1, MPI_INT, 0, PrivateComm::node_of(job));
  const std::vector<int> leader_of_rank = allgather_values(own_leader_, job);
  for (int rank = 0; rank < size_of(job); ++rank)
    if (leader_of_rank[rank] == rank) leaders_.push_back(rank);
}

Instant HostClocks::now() const {
  if (simulated) return {read_ticks(), PMPI_Wtime()};
  const double found = rank_in(job_) == own_leader_ ? clock_correction(leaders_, job_, seconds_of_host) : 0;
  const double correction = allgather_values(found, job_)[own_leader_];
  const Instant instant = instant_on_host();
  return {instant.ticks, instant.seconds + correction};
}

}  // namespace topocoll
