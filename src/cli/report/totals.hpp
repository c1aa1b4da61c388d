#pragma once

#include <map>
#include <set>
#include <span>

#include "cli/report/job_report.hpp"

namespace topocoll::cli {

/// Of some of a report's calls.
struct Totals {
  double count = 0;
  double native_count = 0;
  double seconds = 0;
  std::optional<double> waiting_seconds;
  std::optional<std::array<double, LinkBytes::names.size()>> bytes_sent;
  const JobReport::Calls* slowest = nullptr;

  void add(const JobReport::Calls& calls);
  Value bytes_at(std::size_t level) const { return bytes_sent ? Value((*bytes_sent)[level]) : Value(); }
};

Totals totals_of(const JobReport& report);

/// A way to group calls: the columns that name a group, and their values for some calls.
struct Grouping {
  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<Value> (*values_of)(const JobReport::Calls&);
  bool keeps_order = false;  ///< of those values; otherwise the slowest group comes first
};

Grouping by_collective();
Grouping by_size();
Grouping by_communicator();
/// By all three.
Grouping by_call();

struct Group {
  std::vector<Value> values;
  std::vector<Totals> totals;  ///< by report
};

std::vector<Group> grouped(std::span<const JobReport> reports, const Grouping& grouping);

std::string communicator_title(const std::string& name);

/// Such as "allreduce of 4–8 KiB on 32 ranks".
std::string describe_calls(const JobReport::Calls& calls);

}  // namespace topocoll::cli
