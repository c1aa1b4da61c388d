#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cli/report/totals.hpp"
#include "cli/report/views.hpp"
#include "selection/selector.hpp"
#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"

namespace topocoll::cli {
namespace {

/// Of the time in collectives. Less is not worth a line in a config.
constexpr double noticeable_share = 0.03;
constexpr double clearly_faster = 1.2;
constexpr std::size_t most_rules = 4;

std::string percent_of(double part, double whole) { return display(quotient(part, whole), Unit::share); }

/// Empty unless this topocoll knows the names, so that nothing else in a report can get into a config.
std::string rule_for(const JobReport::Calls& calls, const std::string& request) {
  if (!calls.backend.empty()) return {};
  try {
    const Collective collective = parse_collective(calls.collective.substr(calls.collective.starts_with('i') ? 1 : 0));
    const auto least = static_cast<std::size_t>(std::min(calls.min_bytes.value_or(0), 1e18));
    return fmt::format("[[rule]]\ncollective = \"{}\"\n{}ranks = {:.0f}\nalgorithm = \"{}\"\n", name_of(collective),
                       least > 0 ? fmt::format("size = \"{}..{} B\"\n", format_byte_size(least), 2 * least - 1) : "",
                       calls.ranks, request == "auto" ? request : to_string(parse_request(collective, request)));
  } catch (const InputError&) {
    return {};
  }
}

void advise_on_bypasses(const JobReport& report, std::vector<Advice>& advice) {
  const auto has_reason = [&](std::string_view words) {
    return std::ranges::any_of(report.calls, [&](const JobReport::Calls& calls) {
      return calls.is_native() && calls.note.find(words) != std::string::npos;
    });
  };
  if (has_reason("disabled")) advice.push_back({"topocoll was disabled, and only watched.", "disable = false\n"});
  if (has_reason("GPU memory"))
    advice.push_back(
        {"Calls went to the host MPI because they might hold GPU memory. If the program passes none to MPI, say so.",
         "gpu_memory = false\n"});
}

void advise_on_settings(const JobReport& report, std::vector<Advice>& advice) {
  if (report.is_checking)
    advice.push_back({"Checking the arguments adds an exchange to every call.", "check = false\n"});
  if (report.refuses_shared_memory && report.ranks > report.hosts)
    advice.push_back({"The ranks of a node exchanged MPI messages.", "shared_memory = true\n"});
  for (const JobReport::Remark& failure : report.without_shared_memory)
    advice.push_back({fmt::format("{} ranks could not share memory: {}.", failure.subject, failure.reason)});
  if (report.hosts > 2 && report.topology_source == "hosts")
    advice.push_back(
        {"Nothing told where the hosts are in the network, so all counted as on one switch. Name a file that does.",
         "[topology]\nfile = \"hosts.csv\"  # host,group,switch\n"});
  if (report.hosts > 1 && report.lacks_calibration)
    advice.push_back(
        {"The choices rest on built-in figures for the network. Measure this machine's, and name the file in "
         "TOPOCOLL_CONFIG.",
         "", "mpirun ... topocoll calibrate --output site.toml"});
  for (const JobReport::Remark& rule : report.unmatched_rules)
    advice.push_back({fmt::format("The rule at {} had no effect: {}.", rule.subject, rule.reason)});
}

/// Both count the wait for late ranks out, which no algorithm shortens.
double working_seconds(const JobReport::Calls& calls) { return calls.seconds - calls.waiting_seconds.value_or(0); }
double working_seconds(const Totals& sum) { return sum.seconds - sum.waiting_seconds.value_or(0); }

void advise_on_choices(const JobReport& report, const Totals& all, std::vector<Advice>& advice) {
  bool has_offered_rival = false;
  std::set<std::string> forced;
  for (const JobReport::Calls& calls : report.calls) {
    if (!calls.predicted_seconds || working_seconds(calls) < noticeable_share * working_seconds(all)) continue;
    const double lead = calls.rival_predicted_seconds / *calls.predicted_seconds;
    const bool was_asked_for = calls.chosen_by != "model" && calls.note.empty();
    if (was_asked_for && lead * clearly_faster < 1) {
      const bool is_forced = calls.chosen_by == "forced";
      if (is_forced && !forced.insert(calls.collective).second) continue;
      advice.push_back(
          {fmt::format("For {}, the model expects {} to be {} as fast as {}, which {}.", describe_calls(calls),
                       calls.rival, display(quotient(1, lead), Unit::ratio), calls.algorithm,
                       is_forced ? "TOPOCOLL_ALGORITHM or the algorithm key forces. Lift that"
                                 : fmt::format("the rule at {} asks for. Put this before it", calls.chosen_by)),
           is_forced ? "" : rule_for(calls, "auto")});
    } else if (!was_asked_for && lead < clearly_faster && !std::exchange(has_offered_rival, true)) {
      advice.push_back(
          {fmt::format("{} takes {} of the time, and the model sees a close race between {} and another algorithm. "
                       "Try that one, or record the job and let topocoll tune --workload decide.",
                       describe_calls(calls), percent_of(calls.seconds, all.seconds), calls.algorithm),
           rule_for(calls, calls.rival)});
    }
  }
}

}  // namespace

std::vector<Advice> advice_on(const JobReport& report) {
  const Totals all = totals_of(report);
  std::vector<Advice> advice;
  advise_on_bypasses(report, advice);
  if (all.waiting_seconds > all.seconds / 2)
    advice.push_back(
        {fmt::format("{} of the time in collectives is spent waiting for late ranks. No algorithm shortens that; a "
                     "better balance of the work would.",
                     percent_of(*all.waiting_seconds, all.seconds))});
  advise_on_settings(report, advice);
  advise_on_choices(report, all, advice);
  return advice;
}

std::vector<Advice> advice_from_comparing(std::span<const JobReport> reports) {
  const double all_seconds = working_seconds(totals_of(reports.back()));
  std::vector<Advice> advice;
  for (const Group& group : grouped(reports, by_call())) {
    const Totals& a = group.totals.front();
    const Totals& b = group.totals.back();
    if (advice.size() == most_rules) break;
    if (a.count == 0 || b.count == 0 || a.slowest->request() == b.slowest->request()) continue;
    const double with_choice_of_a = working_seconds(a) / a.count * b.count;
    const double saving = working_seconds(b) - with_choice_of_a;
    const bool heeds_rules = b.slowest->chosen_by.empty() ? !b.slowest->is_native() : b.slowest->chosen_by != "forced";
    if (!heeds_rules || saving < noticeable_share * all_seconds ||
        with_choice_of_a * clearly_faster > working_seconds(b))
      continue;
    advice.push_back(
        {fmt::format("Without the waits, {} was faster in A, with {}, than in B, with {}. This rule might save B {}.",
                     describe_calls(*b.slowest), a.slowest->algorithm, b.slowest->algorithm,
                     display(saving, Unit::seconds)),
         rule_for(*b.slowest, a.slowest->request())});
  }
  return advice;
}

}  // namespace topocoll::cli
