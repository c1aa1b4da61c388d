#include "cli/replay/performance.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "cli/bench/measure.hpp"
#include "cli/replay/stopwatch.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

/// An MPI sets things up at the first call of a kind on a communicator. A rank's steps are in an order that all share.
void warm_up(Player& player, const HostMpi& mpi) {
  std::set<std::pair<std::uint32_t, Collective>> warm;
  for (const Script::Step& step : player.steps()) {
    const Script::Event& event = player.plot().events[step.event];
    if (warm.emplace(event.communicator, event.call.collective).second) player.play(step.event, mpi);
  }
}

Performance play_in_sequence(Player& player, const HostMpi& mpi, Stopwatch& stopwatch, double gaps) {
  const bench::JobClock& clock = stopwatch.clock();
  std::vector<double> seconds(player.plot().events.size());
  const Stopwatch::Lap whole = stopwatch.time([&] {
    double time = clock.now();
    for (const Script::Step& step : player.steps()) {
      if (gaps > 0) {
        clock.wait_until(time + gaps * step.gap_seconds);
        time = clock.now();
      }
      player.play(step.event, mpi);
      const double began = std::exchange(time, clock.now());
      seconds[step.event] += (time - began) / player.plot().ranks;
    }
  });
  host().Allreduce(MPI_IN_PLACE, seconds.data(), static_cast<int>(seconds.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return {whole.seconds, std::move(seconds), {}};
}

Performance play_in_isolation(Player& player, const HostMpi& mpi, Stopwatch& stopwatch) {
  Performance performance;
  for (std::size_t event = 0; event < player.plot().events.size(); ++event) {
    const auto count = static_cast<double>(player.plot().events[event].count);
    const Stopwatch::Lap lap = count > 0 ? stopwatch.time([&] { player.play(event, mpi); }) : Stopwatch::Lap{};
    performance.seconds.push_back(lap.seconds * count * player.weight_of(event));
    performance.began.push_back(lap.began);
  }
  return performance;
}

/// Calls that were timed alone each get their own median. In a sequence, time moves from one call to the next.
Performance median_of(const std::vector<Performance>& rounds) {
  if (rounds.empty()) return {};
  const auto median = [&](const auto& figure_of) {
    std::vector<double> figures;
    std::ranges::transform(rounds, std::back_inserter(figures), figure_of);
    std::ranges::sort(figures);
    return figures[(figures.size() - 1) / 2];
  };
  const double elapsed = median([](const Performance& round) { return round.elapsed; });
  Performance result = *std::ranges::find(rounds, elapsed, &Performance::elapsed);
  for (std::size_t event = 0; event < result.began.size(); ++event)
    result.seconds[event] = median([&](const Performance& round) { return round.seconds[event]; });
  return result;
}

}  // namespace

Performances perform(Player& player, const Direction& direction) {
  const std::array libraries{&host(), &bench::interposed()};
  const std::size_t first = direction.without_host ? 1 : 0;
  Stopwatch stopwatch;
  for (std::size_t side = first; side < libraries.size(); ++side) warm_up(player, *libraries[side]);
  std::array<std::vector<Performance>, 2> rounds;
  for (int round = 0; round < (simulated ? 1 : direction.rounds); ++round)
    for (std::size_t side = first; side < libraries.size(); ++side)
      rounds[side].push_back(direction.isolated
                                 ? play_in_isolation(player, *libraries[side], stopwatch)
                                 : play_in_sequence(player, *libraries[side], stopwatch, direction.gaps));
  return {median_of(rounds[0]), median_of(rounds[1])};
}

}  // namespace topocoll::cli
