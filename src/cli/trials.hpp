#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/bench/clock.hpp"
#include "cli/bench/workload.hpp"
#include "selection/selector.hpp"

// What `calibrate` and `tune` share.
namespace topocoll::cli {

/// Like `in_mpi_job`, with the settings off that would distort or prevent a measurement.
int in_measuring_job(const std::function<void()>& work);

/// Runs `work` on rank 0. Its InputError reaches all ranks.
void on_first_rank(const std::function<void()>& work);

const Placement& world_placement();
/// Such as "64 ranks, 16 nodes and 4 groups".
std::string describe_world();

/// Calls on doubles that have a common size, by collective and then in rising size. Throws InputError.
std::vector<bench::Cell> trial_cells(const std::vector<std::string>& collectives,
                                     const std::vector<std::string>& sizes);

/// Times one cell on the world, with any algorithm. All is collective, and gives the same on all ranks.
class Trial {
 public:
  Trial(const bench::Cell& cell, bench::JobClock& clock);

  /// As the selector sees it in the first round.
  const Call& call() const { return call_; }

  /// The median of the calls that fit in about `seconds`; infinite if the result is wrong. Rounds differ in the root.
  double time(const Request& request, int round, double seconds);

 private:
  double time_one_call(int iteration);

  bench::Workload workload_;
  bench::JobClock& clock_;
  Call call_;
};

}  // namespace topocoll::cli
