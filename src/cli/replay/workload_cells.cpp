#include "cli/replay/workload_cells.hpp"

#include <bit>
#include <numeric>

#include "cli/replay/performance.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"

namespace topocoll::cli {

Placement placement_of_event(const Player& player, std::size_t event) {
  return placement_of(player.members_of(event), running_job()->map());
}

std::vector<WorkloadCell> slowest_cells(Player& player) {
  constexpr double share_to_cover = 0.95;
  constexpr std::size_t most_cells = 60;
  using Key = std::array<std::size_t, 6>;
  struct Candidate {
    WorkloadCell cell;
    double seconds = 0;
  };

  const std::vector<double> seconds = perform(player, {.isolated = true, .without_host = true}).back().seconds;
  std::map<std::uint32_t, Spread> spreads;
  std::map<Key, Candidate> candidates;
  for (std::size_t index = 0; index < seconds.size(); ++index) {
    const Script::Event& event = player.plot().events[index];
    // A rule for empty calls would have no size, and so serve all.
    if (event.count == 0 || (event.largest_buffer == 0 && event.call.collective != Collective::barrier)) continue;
    if (event.call.collective == Collective::multicast) continue;
    if (!spreads.contains(event.communicator)) spreads.emplace(event.communicator, placement_of_event(player, index));
    const Spread& spread = spreads.at(event.communicator);
    const Key key{spread.ranks,
                  spread.nodes,
                  spread.ranks_per_node,
                  spread.groups,
                  static_cast<std::size_t>(event.call.collective),
                  std::bit_floor(event.call.bytes)};
    Candidate& candidate = candidates.try_emplace(key, Candidate{{spread, index}}).first->second;
    candidate.seconds += seconds[index];
    if (seconds[index] > seconds[candidate.cell.event]) candidate.cell.event = index;
  }

  std::multimap<double, Key, std::greater<>> by_time;
  for (const auto& [key, candidate] : candidates) by_time.emplace(candidate.seconds, key);
  double to_cover = share_to_cover * std::accumulate(seconds.begin(), seconds.end(), 0.0);
  std::size_t kept = 0;
  for (const auto& [time, key] : by_time) {
    if (to_cover <= 0 || ++kept > most_cells) candidates.erase(key);
    to_cover -= time;
  }
  std::vector<WorkloadCell> cells;
  cells.reserve(candidates.size());
  for (const auto& [key, candidate] : candidates) cells.push_back(candidate.cell);
  return cells;
}

}  // namespace topocoll::cli
