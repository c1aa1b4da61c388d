#include "transport/clock_correction.hpp"

#include <algorithm>
#include <limits>

#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

constexpr int round_trips = 8;

/// The parent read its clock about half way through a round trip, and the shortest trip leaves the least doubt.
double ask_for_the_time(int parent, MPI_Comm comm, const std::function<double()>& now) {
  double shortest = std::numeric_limits<double>::infinity();
  double correction = 0;
  for (int trip = 0; trip < round_trips; ++trip) {
    const double asked = now();
    double answer = 0;
    PMPI_Sendrecv(&asked, 1, MPI_DOUBLE, parent, 0, &answer, 1, MPI_DOUBLE, parent, 0, comm, MPI_STATUS_IGNORE);
    if (const double took = now() - asked; took < shortest) {
      shortest = took;
      correction = answer - (asked + took / 2);
    }
  }
  return correction;
}

void tell_the_time(int child, MPI_Comm comm, const std::function<double()>& now) {
  for (int trip = 0; trip < round_trips; ++trip) {
    double time = 0;
    PMPI_Recv(&time, 1, MPI_DOUBLE, child, 0, comm, MPI_STATUS_IGNORE);
    time = now();
    PMPI_Send(&time, 1, MPI_DOUBLE, child, 0, comm);
  }
}

}  // namespace

// The time spreads along a binomial tree: in each round, the ranks that have it double.
double clock_correction(std::span<const int> ranks, MPI_Comm comm, const std::function<double()>& now) {
  const auto me = static_cast<std::size_t>(std::ranges::find(ranks, rank_in(comm)) - ranks.begin());
  double correction = 0;
  for (std::size_t done = 1; done < ranks.size(); done *= 2) {
    if (me < done && me + done < ranks.size())
      tell_the_time(ranks[me + done], comm, [&] { return now() + correction; });
    if (me >= done && me < 2 * done) correction = ask_for_the_time(ranks[me - done], comm, now);
  }
  return correction;
}

}  // namespace topocoll
