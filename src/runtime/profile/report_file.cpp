#include "runtime/profile/report_file.hpp"

#include <cmath>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/version.hpp"

namespace topocoll {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_rows = 3000;
constexpr std::size_t most_places = 10'000;
constexpr std::size_t most_late_ranks = 8;
constexpr std::size_t longest_place_name = 64;

/// Whole nanoseconds print shorter.
double rounded(double seconds) { return std::round(seconds * 1e9) / 1e9; }

Json describe_call(const CommunicatorClass& communicator, const CallKind& kind, const Profile::Row& row) {
  const std::size_t size_limit = std::size_t{1} << kind.size_class;
  const bool is_native = kind.algorithm == "native";
  Json call;
  call["collective"] = fmt::format("{}{}", kind.blocking ? "" : "i", name_of(kind.collective));
  call["algorithm"] = kind.algorithm;
  call["parameters"] = kind.parameters;
  if (!kind.backend.empty()) call["backend"] = kind.backend;
  call["communicator"] = communicator.name;
  call["ranks"] = communicator.ranks;
  call["min_bytes"] = size_limit / 2;
  call["max_bytes"] = size_limit - 1;
  call["count"] = row.count;
  call["seconds"] = rounded(row.seconds);
  if (row.judged_calls > 0) call["waiting_seconds"] = rounded(row.waiting_seconds());
  if (!kind.chosen_by.empty()) call["chosen_by"] = kind.chosen_by;
  if (!kind.note.empty()) call[is_native ? "reason" : "note"] = kind.note;
  if (const Forecast& forecast = row.forecast; !forecast.rival.empty()) {
    if (!is_native) call["predicted_seconds"] = rounded(forecast.seconds);
    call["rival"] = forecast.rival;
    call["rival_predicted_seconds"] = rounded(forecast.rival_seconds);
  }
  for (std::size_t level = 0; level < LinkBytes::names.size() && !is_native && kind.backend.empty(); ++level)
    call["bytes_sent"][std::string(LinkBytes::names[level])] = row.sent.bytes[level];
  return call;
}

void describe_calls(const Profile& profile, Json& report) {
  Json communicators = Json::array();
  Json calls = Json::array();
  for (const auto& [communicator, entry] : profile.communicators) {
    Json& described = communicators.emplace_back();
    described["name"] = communicator.name;
    described["ranks"] = communicator.ranks;
    described["instances"] = entry.lists;
    described["nodes"] = entry.nodes;
    described["groups"] = entry.groups;
    for (const auto& [kind, row] : entry.rows) calls.push_back(describe_call(communicator, kind, row));
  }
  report["communicators"] = std::move(communicators);
  report["calls"] = std::move(calls);
}

Json describe_topology(const JobMap::Description& found) {
  Json passed_over = Json::array();
  for (const PassedOver& other : found.passed_over)
    passed_over.push_back({{"source", other.source}, {"reason", other.reason}});
  return {{"source", found.source},
          {"file", found.file},
          {"passed_over", passed_over},
          {"hosts", found.hosts.size()},
          {"switches", found.switches.size()},
          {"groups", found.groups.size()}};
}

/// One list for each level, as far down as they stay short. A place names its parent by its index.
Json describe_placement(const JobFacts& job) {
  struct Sum {
    int parent = 0;
    int ranks = 0;
    double seconds = 0;
  };
  Json placement = Json::object();
  const auto add_level = [&](const char* key, const std::vector<std::string>& names, int Place::*own,
                             int Place::*parent) {
    if (names.empty() || names.size() > most_places) return;
    std::vector<Sum> sums(names.size());
    for (int rank = 0; rank < job.map.size(); ++rank) {
      const Place place = job.map.place_of(rank);
      Sum& sum = sums[place.*own];
      sum = {parent ? place.*parent : 0, sum.ranks + 1, sum.seconds + job.seconds_in_calls[rank]};
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
      const Sum& sum = sums[index];
      placement[key].push_back(Json::array(
          {names[index].substr(0, longest_place_name), sum.parent, sum.ranks, rounded(sum.seconds / sum.ranks)}));
    }
  };
  const JobMap::Description& names = job.map.description();
  add_level("groups", names.groups, &Place::group, nullptr);
  add_level("switches", names.switches, &Place::network_switch, &Place::group);
  add_level("hosts", names.hosts, &Place::node, &Place::network_switch);
  return placement;
}

Json describe_late_ranks(const JobFacts& job) {
  std::multimap<double, int, std::greater<>> ranks_by_wait;
  for (const auto& [rank, seconds] : job.profile.wait_caused_by_rank) ranks_by_wait.emplace(seconds, rank);
  Json late = Json::array();
  for (const auto& [seconds, rank] : ranks_by_wait) {
    if (late.size() == most_late_ranks || seconds <= 0) break;
    Json& entry = late.emplace_back();
    entry["rank"] = rank;
    entry["host"] = job.map.size() > 0 ? job.map.description().hosts[job.map.place_of(rank).node] : "";
    entry["seconds"] = rounded(seconds / static_cast<double>(job.seconds_in_calls.size()));
  }
  return late;
}

Json describe_shared_memory(const Profile& profile) {
  Json failures = Json::array();
  for (const auto& [reason, ranks] : profile.without_shared_memory)
    failures.push_back({{"reason", reason}, {"ranks", ranks}});
  return failures;
}

/// The rules for a list of collectives count as one.
Json describe_unmatched_rules(const JobFacts& job) {
  const Policy& policy = job.settings.policy;
  std::set<std::string_view> accounted_for;
  for (std::size_t index = 0; index < job.has_matched.size(); ++index)
    if (job.has_matched[index]) accounted_for.insert(policy.rules[index].origin);
  Json unmatched = Json::array();
  for (const Rule& rule : policy.rules)
    if (accounted_for.insert(rule.origin).second)
      unmatched.push_back({{"rule", rule.origin}, {"reason", why_unmatched(policy, rule)}});
  return unmatched;
}

Json describe_settings(const Settings& settings) {
  Json described;
  described["calibrated"] = settings.is_calibrated;
  described["reproducible"] = settings.policy.reproducible;
  described["shared_memory"] = settings.shared_memory;
  described["check"] = settings.check;
  return described;
}

/// A line for each key, and for each entry of the longest lists: as easy to search as indented text, and half as long.
std::string laid_out(const Json& report) {
  const auto on_one_line = [](const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); };
  std::string text;
  for (const auto& item : report.items()) {
    text += fmt::format("{}\n  \"{}\": ", text.empty() ? '{' : ',', item.key());
    const Json& value = item.value();
    if (!value.is_array() || value.empty()) {
      text += on_one_line(value);
      continue;
    }
    for (const Json& entry : value)
      text += fmt::format("{}\n    {}", &entry == &value.front() ? '[' : ',', on_one_line(entry));
    text += "\n  ]";
  }
  return text + "\n}\n";
}

}  // namespace

std::string report_text(JobFacts job) {
  const int ranks = static_cast<int>(job.seconds_in_calls.size());
  job.profile.keep_rows(most_rows, ranks);
  Json report;
  report["format"] = report_format;
  report["topocoll"] = version();
  report["mpi"] = job.mpi;
  report["program"] = job.program;
  report["ranks"] = ranks;
  report["seconds"] = rounded(job.seconds);
  report["settings"] = describe_settings(job.settings);
  report["topology"] = describe_topology(job.map.description());
  report["without_shared_memory"] = describe_shared_memory(job.profile);
  report["unmatched_rules"] = describe_unmatched_rules(job);
  report["late_ranks"] = describe_late_ranks(job);
  describe_calls(job.profile, report);
  report["placement"] = describe_placement(job);
  return laid_out(report);
}

}  // namespace topocoll
