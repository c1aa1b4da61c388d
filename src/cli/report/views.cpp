#include "cli/report/views.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/report/totals.hpp"
#include "topology/views/view.hpp"

namespace topocoll::cli {
namespace {

constexpr std::array<std::string_view, LinkBytes::names.size()> link_titles{"within a node", "within a switch",
                                                                            "between switches", "between groups"};

template <class Element>
std::vector<Element> followed_by(std::vector<Element> first,
                                 std::initializer_list<std::type_identity_t<Element>> more) {
  first.insert(first.end(), more);
  return first;
}

std::string describe_job(const JobReport& report) {
  const auto some = [](double number, std::string_view noun) {
    return counted(static_cast<std::size_t>(number), noun);
  };
  std::string text = fmt::format("{}: {}", report.path, some(report.ranks, "rank"));
  if (report.hosts > 0)
    text += fmt::format(" on {}, {} and {}", some(report.hosts, "host"), some(report.switches, "switch"),
                        some(report.groups, "group"));
  return fmt::format("{}, with {}", text, report.mpi);
}

std::vector<Headline> headlines_of(const JobReport& report) {
  const Totals all = totals_of(report);
  return {{{"job_seconds", "Run time", Unit::seconds}, known(report.seconds)},
          {{"seconds", "In collectives", Unit::seconds}, all.seconds},
          {{"share_of_job", "Share of the run", Unit::share}, quotient(all.seconds, report.seconds.value_or(0))},
          {{"waiting_seconds", "Of that, waiting", Unit::seconds}, known(all.waiting_seconds)},
          {{"count", "Calls", Unit::count}, all.count},
          {{"share_served", "Served by topocoll", Unit::share}, quotient(all.count - all.native_count, all.count)}};
}

Table time_table(const JobReport& report, const Grouping& grouping) {
  Table table{grouping.key,
              grouping.title,
              followed_by(grouping.columns, {{"count", "Calls", Unit::count},
                                             {"seconds", "Time", Unit::seconds},
                                             {"share", "Share", Unit::share},
                                             {"waiting_seconds", "Waiting", Unit::seconds}}),
              {{"seconds", "waiting_seconds"}},
              "Means over all ranks. Orange is the wait for late ranks."};
  const double all_seconds = totals_of(report).seconds;
  for (const Group& group : grouped({&report, 1}, grouping)) {
    const Totals& sum = group.totals.front();
    table.rows.push_back(followed_by(
        group.values, {sum.count, sum.seconds, quotient(sum.seconds, all_seconds), known(sum.waiting_seconds)}));
  }
  return table;
}

Table communicator_table(const JobReport& report) {
  Table table = time_table(report, by_communicator());
  table.remark = "Those with the same name and size count as one. Nodes and groups are the most that one spans.";
  table.columns.insert(
      table.columns.begin() + 2,
      {{"instances", "Instances", Unit::count}, {"nodes", "Nodes", Unit::count}, {"groups", "Groups", Unit::count}});
  const auto above_zero = [](double number) { return number > 0 ? Value(number) : Value(); };
  std::map<std::vector<Value>, JobReport::Communicator> described;
  for (const JobReport::Communicator& one : report.communicators)
    described[{communicator_title(one.name), one.ranks}] = one;
  for (std::vector<Value>& row : table.rows) {
    const JobReport::Communicator& one = described[{row[0], row[1]}];
    row.insert(row.begin() + 2, {above_zero(one.instances), above_zero(one.nodes), above_zero(one.groups)});
  }
  return table;
}

std::string why_chosen(const JobReport::Calls& calls) {
  if (!calls.note.empty() || calls.chosen_by.empty()) return calls.note;
  std::string why = "the rule at " + calls.chosen_by;
  if (calls.chosen_by == "model") why = "cheapest";
  if (calls.chosen_by == "forced") why = "forced";
  if (!calls.predicted_seconds) return why;
  return fmt::format("{}: {} against {}'s {}", why, display(*calls.predicted_seconds, Unit::seconds),
                     calls.rival.substr(0, calls.rival.find(':')),
                     display(calls.rival_predicted_seconds, Unit::seconds));
}

Table choice_table(const JobReport& report) {
  const Grouping grouping = by_call();
  Table table{
      grouping.key,
      "What was chosen, and why",
      followed_by(grouping.columns, {{"count", "Calls", Unit::count},
                                     {"seconds", "Time", Unit::seconds},
                                     {"algorithm", "Algorithm"},
                                     {"why", "Why"}}),
      {},
      "The slowest first. The times under Why are the model's, for one call of the choice and of its nearest rival."};
  for (const JobReport::Calls& calls : report.calls)
    if (!calls.is_native())
      table.rows.push_back(followed_by(
          grouping.values_of(calls),
          {calls.count, calls.seconds,
           calls.backend.empty() ? calls.request() : fmt::format("{}, on the GPU ({})", calls.request(), calls.backend),
           why_chosen(calls)}));
  return table;
}

Table host_table(const JobReport& report, const std::string& suffix = "", const std::string& label = "") {
  Table table{"to_host" + suffix,
              "What went to the host MPI" + label,
              {{"count", "Calls", Unit::count},
               {"seconds", "Time", Unit::seconds},
               {"reason", "Why"},
               {"collectives", "Collectives"}}};
  std::map<std::string, std::pair<Totals, std::set<std::string>>> by_reason;
  for (const JobReport::Calls& calls : report.calls) {
    if (!calls.is_native()) continue;
    by_reason[calls.note].first.add(calls);
    by_reason[calls.note].second.insert(calls.collective);
  }
  for (const auto& [reason, found] : by_reason)
    table.rows.push_back(
        {found.first.count, found.first.seconds, reason, fmt::format("{}", fmt::join(found.second, ", "))});
  return table;
}

Table late_table(const JobReport& report) {
  Table table{"late_ranks",
              "Who kept the others waiting",
              {{"rank", "Rank", Unit::count}, {"host", "Host"}, {"seconds", "Wait caused", Unit::seconds}},
              {{"seconds", "seconds"}},
              "From a sample of the calls."};
  for (const JobReport::LateRank& late : report.late_ranks) table.rows.push_back({late.rank, late.host, late.seconds});
  return table;
}

/// With a column and a bar for each report.
Table link_table(std::span<const JobReport> reports, const std::vector<Column>& columns) {
  Table table{"links",
              "Bytes by link level",
              {{"level", "Link"}},
              {},
              "Sent by all ranks. The host MPI's own messages are not seen."};
  std::vector<Totals> totals;
  std::ranges::transform(reports, std::back_inserter(totals), totals_of);
  for (const Column& column : columns) {
    table.columns.push_back(column);
    table.bars.push_back({column.key});
  }
  if (std::ranges::none_of(totals, [](const Totals& sum) { return sum.bytes_sent.has_value(); })) return table;
  for (std::size_t level = 0; level < link_titles.size(); ++level) {
    table.rows.push_back({std::string(link_titles[level])});
    for (const Totals& sum : totals) table.rows.back().push_back(sum.bytes_at(level));
  }
  return table;
}

Table side_by_side(std::span<const JobReport> reports, const Grouping& grouping, bool names_algorithms = false) {
  Table table{grouping.key,
              grouping.title,
              followed_by(grouping.columns, {{"a_count", "Calls A", Unit::count},
                                             {"b_count", "Calls B", Unit::count},
                                             {"a_seconds", "Time A", Unit::seconds},
                                             {"b_seconds", "Time B", Unit::seconds},
                                             {"speedup", "A / B", Unit::ratio}}),
              {{"a_seconds"}, {"b_seconds"}},
              "Means over all ranks. A is blue, and B green."};
  if (names_algorithms)
    table.columns.insert(table.columns.end(), {{"a_algorithm", "Algorithm A"}, {"b_algorithm", "Algorithm B"}});
  const auto algorithm_of = [](const Totals& sum) { return sum.slowest ? Value(sum.slowest->algorithm) : Value(); };
  for (const Group& group : grouped(reports, grouping)) {
    const Totals& a = group.totals.front();
    const Totals& b = group.totals.back();
    std::vector<Value> row = followed_by(
        group.values, {a.count, b.count, a.seconds, b.seconds, a.slowest ? quotient(a.seconds, b.seconds) : Value()});
    table.rows.push_back(names_algorithms ? followed_by(row, {algorithm_of(a), algorithm_of(b)}) : row);
  }
  return table;
}

std::string title_of(const JobReport& report) { return report.program.empty() ? "an MPI job" : report.program; }

}  // namespace

Document summary_of(const JobReport& report) {
  return {"Collectives of " + title_of(report),
          {describe_job(report)},
          headlines_of(report),
          advice_on(report),
          {time_table(report, by_collective()), time_table(report, by_size()), communicator_table(report),
           choice_table(report), host_table(report), late_table(report),
           link_table({&report, 1}, {{"bytes", "Bytes", Unit::bytes}})},
          {{"Placement", report.placement}}};
}

Document comparison_of(std::span<const JobReport> reports) {
  const JobReport& a = reports.front();
  const JobReport& b = reports.back();
  Document document{fmt::format("Collectives of {}, A beside B", a.program == b.program ? title_of(a) : "two programs"),
                    {"A is " + describe_job(a), "B is " + describe_job(b)}};
  for (const auto& [prefix, suffix, report] : {std::tuple("a_", ", A", &a), std::tuple("b_", ", B", &b)})
    for (const Headline& headline : headlines_of(*report))
      if (headline.column.unit == Unit::seconds)
        document.headlines.push_back(
            {{prefix + headline.column.key, headline.column.title + suffix, Unit::seconds}, headline.value});
  document.headlines.push_back(
      {{"speedup", "In collectives, A / B", Unit::ratio}, quotient(totals_of(a).seconds, totals_of(b).seconds)});
  document.advice = advice_from_comparing(reports);
  for (Advice& advice : advice_on(b))
    document.advice.push_back({"In B: " + advice.finding, advice.config, advice.command});
  document.tables = {side_by_side(reports, by_collective()),
                     side_by_side(reports, by_size()),
                     side_by_side(reports, by_communicator()),
                     side_by_side(reports, by_call(), true),
                     host_table(a, "_a", " in A"),
                     host_table(b, "_b", " in B"),
                     link_table(reports, {{"a_bytes", "Bytes A", Unit::bytes}, {"b_bytes", "Bytes B", Unit::bytes}})};
  document.pictures = {{"Placement of A", a.placement}, {"Placement of B", b.placement}};
  return document;
}

}  // namespace topocoll::cli
