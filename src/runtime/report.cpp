#include "runtime/report.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "runtime/job.hpp"
#include "runtime/version.hpp"
#include "topology/input_error.hpp"
#include "transport/exchange.hpp"

namespace topocoll {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

std::string serialized(const Statistics::Table& table) {
  Json rows = Json::array();
  for (const auto& [kind, tally] : table)
    rows.push_back({kind.collective, kind.blocking, kind.ranks, kind.size_class, kind.algorithm, kind.parameters,
                    kind.note, tally.count, tally.seconds});
  return rows.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Statistics::Table merged(const std::vector<std::string>& tables) {
  Statistics::Table total;
  for (const std::string& table : tables)
    for (const Json& row : Json::parse(table)) {
      Tally& tally = total[{row[0], row[1], row[2], row[3], row[4], row[5], row[6]}];
      tally.count += row[7].get<std::uint64_t>();
      tally.seconds += row[8].get<double>();
    }
  return total;
}

Json describe_calls(const Statistics::Table& table) {
  Json calls = Json::array();
  for (const auto& [kind, tally] : table) {
    const std::size_t size_limit = std::size_t{1} << kind.size_class;
    Json call{{"collective", fmt::format("{}{}", kind.blocking ? "" : "i", name_of(kind.collective))},
              {"algorithm", kind.algorithm},
              {"parameters", kind.parameters},
              {"ranks", kind.ranks},
              {"min_bytes", size_limit / 2},
              {"max_bytes", size_limit - 1},
              {"count", tally.count},
              {"seconds", tally.seconds}};
    if (!kind.note.empty()) call[kind.algorithm == "native" ? "reason" : "note"] = kind.note;
    calls.push_back(std::move(call));
  }
  return calls;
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

Json describe_shared_memory(const std::vector<std::string>& failure_of_rank) {
  std::map<std::string, int> ranks_by_failure;
  for (const std::string& failure : failure_of_rank)
    if (!failure.empty()) ++ranks_by_failure[failure];
  Json failures = Json::array();
  for (const auto& [reason, ranks] : ranks_by_failure) failures.push_back({{"reason", reason}, {"ranks", ranks}});
  return failures;
}

/// Collective. The rules for a list of collectives count as one.
Json describe_unmatched_rules(const Job& job) {
  const Policy& policy = job.settings().policy;
  std::vector<int> matched;
  for (const Rule& rule : policy.rules) matched.push_back(job.statistics()->has_matched(rule));
  if (!matched.empty())
    host().Allreduce(MPI_IN_PLACE, matched.data(), static_cast<int>(matched.size()), MPI_INT, MPI_MAX, job.comm());

  std::set<std::string_view> accounted_for;
  for (std::size_t index = 0; index < matched.size(); ++index)
    if (matched[index]) accounted_for.insert(policy.rules[index].origin);
  Json unmatched = Json::array();
  for (const Rule& rule : policy.rules)
    if (accounted_for.insert(rule.origin).second)
      unmatched.push_back({{"rule", rule.origin}, {"reason", why_unmatched(policy, rule)}});
  return unmatched;
}

}  // namespace

std::string checked_report_path(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::absolute(path, ignored);
  const bool is_folder = std::filesystem::is_directory(file, ignored);
  if (is_folder || access((std::filesystem::exists(file, ignored) ? file : file.parent_path()).c_str(), W_OK) != 0)
    throw InputError(fmt::format("{}: cannot write the report: {}", path, std::strerror(is_folder ? EISDIR : errno)));
  return file;
}

void write_report(const Job& job, const std::string& path) {
  const std::vector<std::string> tables = gather_texts(serialized(job.statistics()->table()), job.comm());
  const std::vector<std::string> failures = gather_texts(job.why_no_shared_memory(), job.comm());
  const Json unmatched_rules = describe_unmatched_rules(job);
  if (rank_in(job.comm()) != 0) return;
  const Json report{{"format", report_format},
                    {"topocoll", version()},
                    {"mpi", host_mpi_version()},
                    {"ranks", size_of(job.comm())},
                    {"topology", describe_topology(job.map().description())},
                    {"without_shared_memory", describe_shared_memory(failures)},
                    {"unmatched_rules", unmatched_rules},
                    {"calls", describe_calls(merged(tables))}};
  std::ofstream file(path);
  file << report.dump(2, ' ', false, Json::error_handler_t::replace) << std::endl;
  if (!file) fmt::print(stderr, "topocoll: {}: cannot write the report: {}\n", path, std::strerror(errno));
}

}  // namespace topocoll
