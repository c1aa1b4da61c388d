#include "cli/report/job_report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/profile/report_file.hpp"
#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"

namespace topocoll::cli {
namespace {

constexpr std::size_t largest_report = std::size_t{16} << 20;

/// A value in the file, which knows its path for messages. A missing one reads as empty.
class Entry {
 public:
  using Json = nlohmann::ordered_json;

  Entry(const Json* json, std::string path)
      : json_(json && !json->is_null() ? json : nullptr), path_(std::move(path)) {}

  explicit operator bool() const { return json_ != nullptr; }
  Entry operator[](std::string_view key) const {
    if (json_ && !json_->is_object()) fail("an object");
    const std::string name(key);
    return {json_ && json_->contains(name) ? &(*json_)[name] : nullptr, path_.empty() ? name : path_ + "." + name};
  }

  std::vector<Entry> list() const {
    if (json_ && !json_->is_array()) fail("a list");
    std::vector<Entry> entries;
    for (std::size_t index = 0; json_ && index < json_->size(); ++index)
      entries.emplace_back(&(*json_)[index], fmt::format("{}[{}]", path_, index));
    return entries;
  }

  std::string text() const {
    if (json_ && !json_->is_string()) fail("a text");
    return json_ ? json_->get<std::string>() : "";
  }
  std::string name() const { return text().empty() ? fail("a name") : text(); }

  double number() const {
    constexpr double largest = 2e19;
    if (!json_ || !json_->is_number() || json_->get<double>() < 0 || json_->get<double>() > largest)
      fail("a number from 0 to 2e19");
    return json_->get<double>();
  }
  std::optional<double> number_if_any() const { return json_ ? std::optional(number()) : std::nullopt; }
  bool is(bool value) const { return json_ && json_->is_boolean() && json_->get<bool>() == value; }

  [[noreturn]] std::string fail(std::string_view expected) const {
    throw InputError(fmt::format("'{}' {} {}", path_, json_ ? "should be" : "is missing, and should be", expected));
  }

 private:
  const Json* json_;
  std::string path_;
};

Entry::Json parsed_report(const TextFile& file) {
  const Where whole{file.path};
  const std::string_view text = trim(file.text);
  if (text.empty()) whole.fail("is empty; a job writes its report in MPI_Finalize");
  if (text.starts_with("topocoll recording")) whole.fail("is a recording, which is for topocoll replay, and no report");
  if (text.size() > largest_report) whole.fail("is no report of topocoll: it is larger than 16 MiB");
  if (text.find("\"topocoll\"") == std::string_view::npos && text.find("\"format\"") == std::string_view::npos)
    whole.fail("is no report of topocoll; make one with topocoll run --report");
  try {
    return Entry::Json::parse(file.text);
  } catch (const Entry::Json::parse_error& error) {
    const std::string_view before = std::string_view(file.text).substr(0, error.byte - 1);
    const std::string_view rest = std::string_view(file.text).substr(before.size());
    Where{file.path, 1 + static_cast<int>(std::ranges::count(before, '\n'))}.fail(
        trim(rest).empty() ? "the report is cut short"
                           : "the report is no valid JSON before " + quote(rest.substr(0, rest.find('\n'))));
  } catch (const Entry::Json::out_of_range&) {
    whole.fail("the report holds a number that is out of range");
  }
}

JobReport::Calls read_calls(const Entry& entry, double job_ranks, bool native_has_size) {
  const double ranks = entry["ranks"].number();
  const double share_of_job = ranks / job_ranks;
  JobReport::Calls calls{entry["collective"].name(),
                         entry["algorithm"].name(),
                         entry["parameters"].text(),
                         entry["backend"].text(),
                         entry["communicator"].text(),
                         ranks,
                         entry["min_bytes"].number(),
                         entry["count"].number(),
                         entry["seconds"].number() * share_of_job,
                         entry["waiting_seconds"].number_if_any(),
                         entry["chosen_by"].text(),
                         entry["reason"].text() + entry["note"].text(),
                         entry["predicted_seconds"].number_if_any(),
                         entry["rival"].text(),
                         entry["rival_predicted_seconds"].number_if_any().value_or(0),
                         std::nullopt};
  if (calls.waiting_seconds) *calls.waiting_seconds *= share_of_job;
  const bool is_sizeless = calls.collective.ends_with('v') || calls.collective.ends_with('w') ||
                           calls.communicator == name_of_the_rest || (calls.is_native() && !native_has_size);
  if (calls.min_bytes == 0 && is_sizeless) calls.min_bytes.reset();
  if (const Entry sent = entry["bytes_sent"])
    std::ranges::transform(LinkBytes::names, calls.bytes_sent.emplace().begin(),
                           [&](std::string_view level) { return sent[level].number(); });
  return calls;
}

std::vector<std::vector<Site>> read_placement(const Entry& placement) {
  std::vector<std::vector<Site>> levels;
  for (const char* const key : {"groups", "switches", "hosts"}) {
    std::vector<Site> sites;
    for (const Entry& entry : placement[key].list()) {
      const std::vector<Entry> fields = entry.list();
      if (fields.size() != 4) entry.fail("a name, a parent, a number of ranks and a time");
      if (fields[1].number() >= static_cast<double>(levels.empty() ? 1 : levels.back().size()))
        fields[1].fail("the index of a parent");
      sites.push_back(
          {fields[0].text(), static_cast<std::size_t>(fields[1].number()), fields[2].number(), fields[3].number()});
    }
    if (sites.empty()) break;
    levels.push_back(std::move(sites));
  }
  return levels;
}

void read_surroundings(const Entry& root, JobReport& report) {
  const Entry topology = root["topology"];
  report.topology_source = topology["source"].text();
  report.hosts = topology["hosts"].number();
  report.switches = topology["switches"].number();
  report.groups = topology["groups"].number();
  report.placement = read_placement(root["placement"]);
  const Entry settings = root["settings"];
  report.lacks_calibration = settings["calibrated"].is(false);
  report.is_checking = settings["check"].is(true);
  report.refuses_shared_memory = settings["shared_memory"].is(false);
  for (const Entry& entry : root["unmatched_rules"].list())
    report.unmatched_rules.push_back({entry["rule"].text(), entry["reason"].text()});
  for (const Entry& entry : root["without_shared_memory"].list())
    report.without_shared_memory.push_back({display(entry["ranks"].number(), Unit::count), entry["reason"].text()});
}

void read_job(const Entry& root, JobReport& report) {
  const double format = root["format"].number();
  if (format < 1 || format > report_format)
    throw InputError(fmt::format("has format {}, and this topocoll reads formats 1 to {}", format, report_format));
  report.program = root["program"].text();
  report.mpi = root["mpi"].text();
  report.ranks = root["ranks"].number();
  if (report.ranks < 1) root["ranks"].fail("at least 1");
  report.seconds = root["seconds"].number_if_any();
  read_surroundings(root, report);
  for (const Entry& entry : root["calls"].list()) report.calls.push_back(read_calls(entry, report.ranks, format > 1));
  std::ranges::stable_sort(report.calls, std::greater(), &JobReport::Calls::seconds);
  for (const Entry& entry : root["communicators"].list())
    report.communicators.push_back({entry["name"].text(), entry["ranks"].number(), entry["instances"].number(),
                                    entry["nodes"].number(), entry["groups"].number()});
  for (const Entry& entry : root["late_ranks"].list())
    report.late_ranks.push_back({entry["rank"].number(), entry["host"].text(), entry["seconds"].number()});
}

}  // namespace

JobReport read_job_report(const std::string& path) {
  const Entry::Json json = parsed_report(TextFile::read(path));
  if (!json.contains("topocoll") || !json.contains("calls"))
    Where{path}.fail("is no report of topocoll, which would have the keys 'topocoll' and 'calls'");
  JobReport report;
  report.path = path;
  try {
    read_job({&json, ""}, report);
  } catch (const InputError& error) {
    Where{path}.fail(error.what());
  }
  return report;
}

}  // namespace topocoll::cli
