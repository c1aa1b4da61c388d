// How long one rank takes to build its schedule among a million, and how much scratch memory a huge call needs.
// Fails if either misses its target.

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include <fmt/format.h>

#include "algorithms/candidates.hpp"
#include "algorithms/catalogue.hpp"
#include "algorithms/slab.hpp"
#include "algorithms/verification/placements.hpp"
#include "selection/selector.hpp"

namespace topocoll {
namespace {

constexpr double target_microseconds = 1000;
constexpr double target_mebibytes = 64;

Schedule build(const Choice& choice, const Placement& placement, const Call& call, int rank,
               const Circumstances& circumstances = {}) {
  return finish(draft_schedule(*choice.algorithm, choice.parameters, placement, call, rank, {}), circumstances);
}

/// The root, and ranks spread over the rest.
std::vector<int> sample_of_ranks(const Placement& placement, int samples) {
  std::vector<int> ranks{placement.size() - 1};
  for (long n = 0; n < samples; ++n) ranks.push_back(static_cast<int>(placement.size() * n / samples));
  return ranks;
}

Call call_of_blocks(Collective collective, int ranks) {
  return {collective, true, 0, collective == Collective::barrier ? 0 : 8 * static_cast<std::size_t>(ranks), 8};
}

Choice with_small_radix(const Algorithm& algorithm, const Placement& placement, const Call& call) {
  Parameters fixed;
  for (const Parameter parameter : algorithm.parameters) {
    if (parameter == Parameter::radix) fixed.radix = 2;
    if (parameter == Parameter::segments) fixed.segments = 1;
  }
  return {&algorithm, candidates(algorithm, placement, call, fixed).front()};
}

/// Whether sixteen times the ranks make the longest schedule at most twice as long.
bool is_logarithmic(const Algorithm& algorithm) {
  const auto length_on = [&](int ranks) {
    const Placement placement(regular_placement(ranks, 4, 8));
    const Call call = call_of_blocks(algorithm.collective, ranks);
    std::size_t longest = 0;
    for (const int rank : sample_of_ranks(placement, 4)) {
      const Schedule schedule = build(with_small_radix(algorithm, placement, call), placement, call, rank);
      longest = std::max({longest, schedule.steps.size(), schedule.peers.size()});
    }
    return longest;
  };
  return !algorithm.needs.one_node && !has_varying_counts(algorithm.collective) &&
         length_on(4096) <= 2 * length_on(256);
}

double microseconds_to_build(const Choice& choice, const Placement& placement, const Call& call, int rank) {
  std::array<double, 5> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    build(choice, placement, call, rank);
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

bool time_building() {
  std::vector<Place> places = regular_placement(1'000'000, 56, 173);
  const Placement placement(places);
  fmt::print("Microseconds to build one rank's schedule among {} (the slowest of 8 ranks; radix 2):\n", places.size());
  double slowest = 0;
  for (const Algorithm& algorithm : catalogue()) {
    const bool applies = unmet_precondition(algorithm, placement, call_of_blocks(algorithm.collective, 1)).empty();
    if (!applies || !is_logarithmic(algorithm)) continue;
    const Call call = call_of_blocks(algorithm.collective, placement.size());
    const Choice choice = with_small_radix(algorithm, placement, call);
    double time = 0;
    for (const int rank : sample_of_ranks(placement, 7))
      time = std::max(time, microseconds_to_build(choice, placement, call, rank));
    fmt::print("  {:<20} {:<19} {:>8.1f}\n", name_of(algorithm.collective), algorithm.name, time);
    slowest = std::max(slowest, time);
  }
  fmt::print("Slowest: {:.1f}; target: under {}.\n\n", slowest, target_microseconds);
  return slowest < target_microseconds;
}

/// With the parameters that the selector gives the algorithm, in place, and with no message reduced on arrival.
double scratch_mebibytes(const Algorithm& algorithm, const Placement& placement) {
  const Call call{algorithm.collective, true, 0, std::size_t{64} << 30, 8};
  Policy policy;
  policy.forced[static_cast<std::size_t>(call.collective)] = Request{&algorithm};
  const Choice choice = choose(policy, placement, call);
  if (choice.algorithm != &algorithm) return 0;
  std::size_t most = 0;
  for (const int rank : sample_of_ranks(placement, 16)) {
    const bool may_be_in_place = call.collective == Collective::allreduce || rank == call.root;
    const auto in_place = may_be_in_place ? std::optional(Overlay{}) : std::nullopt;
    most = std::max(most, build(choice, placement, first_slab(call), rank, {in_place}).scratch_bytes);
  }
  return static_cast<double>(most) / (1 << 20);
}

bool measure_scratch() {
  std::vector<Placement> placements;
  for (const int ranks : {2, 3, 16, 128}) placements.emplace_back(regular_placement(ranks, ranks, 1));
  for (const int ranks : {7, 64, 300, 2000})
    for (const unsigned seed : {1, 2}) placements.emplace_back(ragged_placement(ranks, seed));
  fmt::print("MiB of scratch on one rank for a call of 64 GiB (the most on {} placements):\n", placements.size());
  double most = 0;
  for (const Collective collective : {Collective::bcast, Collective::reduce, Collective::allreduce})
    for (const Algorithm& algorithm : algorithms_for(collective)) {
      double scratch = 0;
      for (const Placement& placement : placements)
        scratch = std::max(scratch, scratch_mebibytes(algorithm, placement));
      fmt::print("  {:<20} {:<19} {:>8.1f}\n", name_of(collective), algorithm.name, scratch);
      most = std::max(most, scratch);
    }
  fmt::print("Most: {:.1f}; target: under {}.\n", most, target_mebibytes);
  return most < target_mebibytes;
}

}  // namespace
}  // namespace topocoll

int main() {
  const bool builds_quickly = topocoll::time_building();
  return topocoll::measure_scratch() && builds_quickly ? EXIT_SUCCESS : EXIT_FAILURE;
}
