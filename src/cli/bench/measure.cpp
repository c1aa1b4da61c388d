#include "cli/bench/measure.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "cli/bench/workload.hpp"
#include "transport/exchange.hpp"

namespace topocoll::cli::bench {
namespace {

constexpr int calls_back_to_back = 16;
constexpr double lateness = 100e-6;
constexpr double seconds_between_synchronisations = 5e-3;
constexpr int fewest_samples = 7;
constexpr int most_samples = 20'000;

/// Each has buffers of its own, or it would pay for the cache lines that the other left with a peer.
struct Runner {
  Runner(const Cell& cell, const HostMpi& functions) : workload(cell), mpi(functions) {}

  Workload workload;
  const HostMpi& mpi;
  std::vector<double> seconds;
};

class Race {
 public:
  Race(const Cell& cell, JobClock& clock)
      : variation_(cell.variation), host_(cell, host()), ours_(cell, interposed()), clock_(clock) {}

  Comparison run(double seconds) {
    Comparison result;
    result.bytes = ours_.workload.bytes();
    check(result);
    const double pair_seconds = warm_up();
    result.samples = static_cast<int>(std::clamp<double>(seconds / pair_seconds, fewest_samples, most_samples));
    const int batch = std::max(1, static_cast<int>(seconds_between_synchronisations / pair_seconds));
    for (int sample = 0; sample < result.samples; ++sample) {
      if (sample % batch == 0) clock_.synchronise();
      time_both();
    }
    result.host.seconds = median_of_slowest_rank(host_.seconds);
    result.ours.seconds = median_of_slowest_rank(ours_.seconds);
    check(result);
    return result;
  }

 private:
  void check(Comparison& result) {
    result.host.is_right &= on_all_ranks(host_.workload.gives_right_result(host_.mpi, iteration_), MPI_COMM_WORLD);
    result.ours.is_right &= on_all_ranks(ours_.workload.gives_right_result(ours_.mpi, iteration_), MPI_COMM_WORLD);
    ++iteration_;
  }

  /// Gives the wall time of one turn of both.
  double warm_up() {
    constexpr int turns = 3;
    const double start = clock_.now();
    for (int turn = 0; turn < turns; ++turn) time_both();
    host_.seconds.clear();
    ours_.seconds.clear();
    return over_all_ranks(clock_.now() - start) / turns;
  }

  // Both get the same root and size. The parity of the count of one bits picks who goes first: no root keeps step with
  // it.
  void time_both() {
    const bool host_first = std::popcount(static_cast<unsigned>(iteration_)) % 2 == 0;
    if (host_first) time_one(host_);
    time_one(ours_);
    if (!host_first) time_one(host_);
    ++iteration_;
  }

  void time_one(Runner& runner) {
    const int calls = variation_.back_to_back ? calls_back_to_back : 1;
    const int ranks = size_of(MPI_COMM_WORLD);
    const bool is_late = rank_in(MPI_COMM_WORLD) == iteration_ / 3 % ranks;
    runner.workload.prepare(iteration_);
    const double early_start = clock_.agree_on_start();
    const double start = early_start + (variation_.late_rank ? lateness : 0);
    clock_.wait_until(is_late ? start : early_start);
    for (int call = 0; call < calls; ++call) runner.workload.call(runner.mpi);
    runner.seconds.push_back((clock_.now() - start) / calls);
    // A rank that is done must not take memory bandwidth from the others by preparing its next call.
    host().Barrier(MPI_COMM_WORLD);
  }

  static double median_of_slowest_rank(std::vector<double>& seconds) {
    host().Allreduce(MPI_IN_PLACE, seconds.data(), static_cast<int>(seconds.size()), MPI_DOUBLE, MPI_MAX,
                     MPI_COMM_WORLD);
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  }

  const Variation& variation_;
  Runner host_;
  Runner ours_;
  JobClock& clock_;
  int iteration_ = 0;
};

}  // namespace

const HostMpi& interposed() {
#define TOPOCOLL_PUBLIC_ENTRY(name) MPI_##name,
  static const HostMpi table{TOPOCOLL_INTERPOSED_FUNCTIONS(TOPOCOLL_PUBLIC_ENTRY)};
#undef TOPOCOLL_PUBLIC_ENTRY
  return table;
}

Comparison compare(const Cell& cell, JobClock& clock, double seconds) { return Race(cell, clock).run(seconds); }

}  // namespace topocoll::cli::bench
