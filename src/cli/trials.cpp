#include "cli/trials.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include <fmt/format.h>

#include "cli/bench/measure.hpp"
#include "cli/mpi_job.hpp"
#include "runtime/communicator_state.hpp"
#include "runtime/planner.hpp"
#include "runtime/process.hpp"
#include "topology/views/view.hpp"
#include "transport/exchange.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

int root_in_round(int round) {
  return static_cast<int>((round + 1L) * size_of(MPI_COMM_WORLD) / 4 % size_of(MPI_COMM_WORLD));
}

}  // namespace

int in_measuring_job(const std::function<void()>& work) {
  for (const char* variable : {"TOPOCOLL_DISABLE", "TOPOCOLL_CHECK", "TOPOCOLL_WATCHDOG", "TOPOCOLL_GPU_MEMORY"})
    setenv(variable, "0", 1);
  return in_mpi_job(work);
}

void on_first_rank(const std::function<void()>& work) {
  from_first_rank(MPI_COMM_WORLD, [&] {
    work();
    return std::string();
  });
}

const Placement& world_placement() { return state_of(MPI_COMM_WORLD)->planner().placement(); }

std::string describe_world() {
  const Spread spread(world_placement());
  return fmt::format("{}, {} and {}", counted(spread.ranks, "rank"), counted(spread.nodes, "node"),
                     counted(spread.groups, "group"));
}

std::vector<bench::Cell> trial_cells(const std::vector<std::string>& collectives,
                                     const std::vector<std::string>& sizes) {
  std::vector<bench::Cell> cells = bench::cells_of({.collectives = collectives, .sizes = sizes});
  std::erase_if(cells, [](const bench::Cell& cell) { return !has_common_size(cell.collective); });
  if (cells.empty()) throw InputError("nothing to time: in these collectives the ranks know no common size");
  std::ranges::sort(cells, {}, [](const bench::Cell& cell) { return std::pair(cell.collective, cell.bytes); });
  return cells;
}

Trial::Trial(const bench::Cell& cell, bench::JobClock& clock)
    : workload_(cell),
      clock_(clock),
      call_{.collective = cell.collective,
            .root = has_root(cell.collective) ? root_in_round(0) : 0,
            .bytes = workload_.bytes(),
            .element = reduces(cell.collective) ? sizeof(double) : 1} {}

double Trial::time(const Request& request, int round, double seconds) {
  constexpr double most_calls = 300;
  constexpr double longest_drift = 5e-3;
  state_of(MPI_COMM_WORLD)->impose({request.algorithm, request.parameters, "it was being timed"});
  const int iteration = root_in_round(round);
  if (simulated) return time_one_call(iteration);  // nothing warms up there, and nothing varies
  if (!on_all_ranks(workload_.gives_right_result(bench::interposed(), iteration), MPI_COMM_WORLD))
    return std::numeric_limits<double>::infinity();

  clock_.synchronise();
  const double start = clock_.now();
  std::vector<double> times{time_one_call(iteration)};
  const double each = bench::over_all_ranks(clock_.now() - start);
  const auto calls = static_cast<std::size_t>(std::min(seconds / each, most_calls));
  const auto calls_in_step = static_cast<std::size_t>(longest_drift / each) + 1;
  while (times.size() < calls) {
    if (times.size() % calls_in_step == 0) clock_.synchronise();
    times.push_back(time_one_call(iteration));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double Trial::time_one_call(int iteration) {
  workload_.prepare(iteration);
  const double start = clock_.agree_on_start();
  clock_.wait_until(start);
  workload_.call(bench::interposed());
  return bench::over_all_ranks(clock_.now() - start);
}

}  // namespace topocoll::cli
