#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "cli/replay/performance.hpp"
#include "cli/replay/workload_cells.hpp"
#include "cli/trials.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"
#include "runtime/rank_list.hpp"
#include "selection/bounds.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

Value figure_at(const std::vector<double>& figures, std::size_t event) {
  return figures.empty() ? Value() : Value(figures[event]);
}

Value size_of_call(const Call& call, std::size_t bytes) {
  return has_common_size(call.collective) ? Value(static_cast<double>(bytes)) : Value();
}

Table table_by_kind(const Player& player, const Performances& performances) {
  struct Sum {
    double count = 0, theirs = 0, ours = 0;
  };
  const auto& [theirs, ours] = performances;
  std::map<std::vector<Value>, Sum> sums;
  for (std::size_t index = 0; index < ours.seconds.size(); ++index) {
    const Script::Event& event = player.plot().events[index];
    if (event.count == 0) continue;
    Sum& sum =
        sums[{std::string(name_of(event.call.collective)), size_of_call(event.call, std::bit_floor(event.call.bytes)),
              static_cast<double>(player.members_of(index).size())}];
    sum.count += static_cast<double>(event.count);
    sum.theirs += theirs.seconds.empty() ? 0 : theirs.seconds[index];
    sum.ours += ours.seconds[index];
  }
  Table table{"calls",
              "Time of the mean rank, the slowest first",
              {{"collective", "Collective"},
               {"min_bytes", "Size", Unit::size_class},
               {"ranks", "Ranks", Unit::count},
               {"count", "Calls", Unit::count},
               {"host_seconds", "Host MPI", Unit::seconds},
               {"seconds", "topocoll", Unit::seconds},
               {"speedup", "Speed-up", Unit::ratio}}};
  std::multimap<double, std::vector<Value>> by_time;
  for (const auto& [kind, sum] : sums) {
    std::vector<Value>& row = by_time.emplace(-std::max(sum.theirs, sum.ours), kind)->second;
    row.insert(row.end(), {sum.count, sum.theirs, sum.ours, quotient(sum.theirs, sum.ours)});
    if (theirs.seconds.empty()) row[4] = row[6] = Value();
  }
  for (auto& [time, row] : by_time) table.rows.push_back(std::move(row));
  return table;
}

Table table_by_event(const Player& player, const Performances& performances) {
  const auto& [theirs, ours] = performances;
  const Job& job = *running_job();
  Table table{"calls",
              "",
              {{"collective", ""},
               {"members", ""},
               {"ranks", "", Unit::count},
               {"groups", "", Unit::count},
               {"root", "", Unit::count},
               {"bytes", "", Unit::bytes},
               {"count", "", Unit::count},
               {"host_seconds", "", Unit::seconds},
               {"seconds", "", Unit::seconds},
               {"ideal_seconds", "", Unit::seconds},
               {"host_began", "", Unit::seconds},
               {"began", "", Unit::seconds}}};
  std::map<std::uint32_t, Placement> placements;
  for (std::size_t index = 0; index < ours.seconds.size(); ++index) {
    const Script::Event& event = player.plot().events[index];
    if (event.count == 0) continue;
    const std::vector<int>& members = player.members_of(index);
    if (!placements.contains(event.communicator))
      placements.emplace(event.communicator, placement_of_event(player, index));
    const Placement& placement = placements.at(event.communicator);
    const auto count = static_cast<double>(event.count);
    std::optional<double> ideal = hardware_assisted_seconds(job.settings().policy.model, placement, event.call);
    if (ideal) *ideal *= event.call.bytes > 0 ? count * player.weight_of(index) : 0;
    table.rows.push_back({std::string(name_of(event.call.collective)), format_rank_list(members),
                          static_cast<double>(members.size()), static_cast<double>(Spread(placement).groups),
                          static_cast<double>(event.call.root), size_of_call(event.call, event.call.bytes), count,
                          figure_at(theirs.seconds, index), ours.seconds[index], known(ideal),
                          figure_at(theirs.began, index), figure_at(ours.began, index)});
  }
  return table;
}

std::vector<std::string> preamble_of(const Player& player, const Direction& direction) {
  std::vector<std::string> lines{
      direction.isolated
          ? "Each different call alone, from a common start until its last rank returns, times its count."
          : fmt::format("In the recorded order, with {} the recorded gaps.", display(direction.gaps, Unit::ratio))};
  if (player.plot().ranks < size_of(MPI_COMM_WORLD))
    lines.push_back(fmt::format("The first {} ranks took part.", player.plot().ranks));
  if (player.plot().share_of_recording < 1)
    lines.push_back(fmt::format("These are the first {:.3g}% of the job's calls; the recording or --calls ends there.",
                                100 * player.plot().share_of_recording));
  return lines;
}

}  // namespace

Document review_of(const Player& player, const Performances& performances, const Direction& direction, bool by_event) {
  const auto total = [](const Performance& side) {
    return std::accumulate(side.seconds.begin(), side.seconds.end(), 0.0);
  };
  const auto& [theirs, ours] = performances;
  const auto of_host = [&](const Value& value) { return direction.without_host ? Value() : value; };
  Document document{
      fmt::format("{} on {}", simulated ? "Simulated replay" : "Replay", describe_world()),
      preamble_of(player, direction),
      {{{"host_seconds", "In collectives, host MPI", Unit::seconds}, of_host(total(theirs))},
       {{"seconds", "In collectives, topocoll", Unit::seconds}, total(ours)},
       {{"speedup", "Speed-up in collectives", Unit::ratio}, of_host(quotient(total(theirs), total(ours)))}}};
  if (!direction.isolated) {
    document.headlines.push_back(
        {{"host_elapsed_seconds", "With the gaps, host MPI", Unit::seconds}, of_host(theirs.elapsed)});
    document.headlines.push_back({{"elapsed_seconds", "With the gaps, topocoll", Unit::seconds}, ours.elapsed});
  }
  if (by_event)
    document.headlines.push_back({{"share_of_recording", "", Unit::share}, player.plot().share_of_recording});
  document.tables.push_back(by_event ? table_by_event(player, performances) : table_by_kind(player, performances));
  return document;
}

}  // namespace topocoll::cli
