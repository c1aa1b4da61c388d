#include "cli/report/totals.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace topocoll::cli {

using Values = std::vector<Value>;

std::string communicator_title(const std::string& name) { return name.empty() ? "unnamed" : name; }

void Totals::add(const JobReport::Calls& calls) {
  count += calls.count;
  native_count += calls.is_native() ? calls.count : 0;
  seconds += calls.seconds;
  if (calls.waiting_seconds) waiting_seconds = waiting_seconds.value_or(0) + *calls.waiting_seconds;
  if (calls.bytes_sent) {
    if (!bytes_sent) bytes_sent.emplace();
    std::ranges::transform(*bytes_sent, *calls.bytes_sent, bytes_sent->begin(), std::plus());
  }
  if (!slowest) slowest = &calls;
}

Totals totals_of(const JobReport& report) {
  Totals totals;
  for (const JobReport::Calls& calls : report.calls) totals.add(calls);
  return totals;
}

Grouping by_collective() {
  return {"collectives", "Time by collective", {{"collective", "Collective"}}, [](const JobReport::Calls& calls) {
            return Values{calls.collective};
          }};
}

Grouping by_size() {
  return {"sizes",
          "Time by size",
          {{"min_bytes", "Size", Unit::size_class}},
          [](const JobReport::Calls& calls) { return Values{known(calls.min_bytes)}; },
          true};
}

Grouping by_communicator() {
  return {"communicators",
          "Time by communicator",
          {{"communicator", "Communicator"}, {"ranks", "Ranks", Unit::count}},
          [](const JobReport::Calls& calls) {
            return Values{communicator_title(calls.communicator), calls.ranks};
          }};
}

Grouping by_call() {
  return {
      "choices",
      "What was chosen",
      {{"collective", "Collective"},
       {"min_bytes", "Size", Unit::size_class},
       {"communicator", "Communicator"},
       {"ranks", "Ranks", Unit::count}},
      [](const JobReport::Calls& calls) {
        return Values{calls.collective, known(calls.min_bytes), communicator_title(calls.communicator), calls.ranks};
      }};
}

std::vector<Group> grouped(std::span<const JobReport> reports, const Grouping& grouping) {
  std::map<Values, std::vector<Totals>> by_values;
  for (std::size_t index = 0; index < reports.size(); ++index)
    for (const JobReport::Calls& calls : reports[index].calls)
      by_values.try_emplace(grouping.values_of(calls), reports.size()).first->second[index].add(calls);

  std::multimap<double, Group> in_order;
  for (const auto& [values, totals] : by_values)
    in_order.emplace(grouping.keeps_order ? 0 : -std::ranges::max(totals, {}, &Totals::seconds).seconds,
                     Group{values, totals});
  std::vector<Group> groups;
  groups.reserve(in_order.size());
  for (auto& [time, group] : in_order) groups.push_back(std::move(group));
  return groups;
}

std::string describe_calls(const JobReport::Calls& calls) {
  return fmt::format("{}{} on {} ranks", calls.collective,
                     calls.min_bytes > 0 ? " of " + display(*calls.min_bytes, Unit::size_class) : "", calls.ranks);
}

}  // namespace topocoll::cli
