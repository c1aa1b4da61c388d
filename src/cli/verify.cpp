#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "algorithms/catalogue.hpp"
#include "algorithms/verification/trials.hpp"
#include "cli/commands.hpp"
#include "cli/described_job.hpp"
#include "selection/selector.hpp"
#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"
#include "topology/spelling.hpp"

namespace topocoll::cli {
namespace {

/// An alltoall on so many ranks already has 16 million blocks to follow.
constexpr std::uint64_t most_verified_ranks = 4096;

struct VerifyOptions {
  std::string algorithm;
  std::vector<std::string> collectives;
  std::vector<std::string> ranks;
  JobDescription job;
  int trials = 3;
  int seed = 1;
  bool json = false;
};

/// Reads items such as "12" and "1-64".
std::vector<int> rank_counts(const std::vector<std::string>& items) {
  std::vector<int> counts;
  for (const std::string& item : items) {
    std::string_view rest = item;
    const auto first = parse_number(take_until(rest, "-"));
    const auto last = item.find('-') == std::string::npos ? first : parse_number(rest);
    if (!first || !last || *first < 1 || *first > *last || *last > most_verified_ranks)
      throw InputError(fmt::format("--ranks takes numbers from 1 to {}, and ranges such as 1-64, not {}",
                                   most_verified_ranks, quote(item)));
    for (auto count = *first; count <= *last; ++count) counts.push_back(static_cast<int>(count));
  }
  return counts;
}

Trials trials_for(VerifyOptions options) {
  if (options.trials < 1) throw InputError("--trials must be above zero");
  Trials trials{rank_counts(options.ranks), static_cast<unsigned>(options.seed), options.trials};
  if (options.job.places_ranks()) {
    if (trials.ranks.size() > 1) throw InputError("with a placement, --ranks takes one number");
    options.job.ranks = trials.ranks.empty() ? 0 : trials.ranks.front();
    trials.places = places_in(described_job(options.job));
    if (trials.places.size() > most_verified_ranks)
      throw InputError(fmt::format("the placement has more than {} ranks", most_verified_ranks));
    trials.ranks = {static_cast<int>(trials.places.size())};
  } else if (trials.ranks.empty()) {
    trials.ranks = rank_counts({"1-13", "16", "23"});
    trials.most_steps = 10'000;
  }
  return trials;
}

std::vector<Request> requests_for(const VerifyOptions& options) {
  std::vector<Collective> wanted;
  for (const std::string& name : options.collectives) wanted.push_back(parse_collective(name));
  const std::string name = folded(options.algorithm.substr(0, options.algorithm.find(':')));
  if (name == "native") throw InputError("native is the host MPI's own collective, and has no schedule to prove");

  std::vector<Request> requests;
  std::vector<std::string_view> other_names;
  for (const Algorithm& algorithm : catalogue()) {
    if (!wanted.empty() && std::ranges::count(wanted, algorithm.collective) == 0) continue;
    if (options.algorithm.empty())
      requests.push_back({&algorithm});
    else if (algorithm.name == name)
      requests.push_back(parse_request(algorithm.collective, options.algorithm));
    else if (std::ranges::count(other_names, algorithm.name) == 0)
      other_names.push_back(algorithm.name);
  }
  if (requests.empty()) throw InputError(unknown_name("algorithm", name, other_names));
  return requests;
}

std::string verdict_in_words(const Verdict& verdict) {
  if (!verdict.flaw.empty()) return "FLAWED: " + verdict.flaw;
  std::string proved = fmt::format("proved in {} trials", verdict.proved);
  if (verdict.skipped == 0) return proved;
  return fmt::format("{}; skipped {} that it does not apply to or that are too long", proved, verdict.skipped);
}

int verify_catalogue(const VerifyOptions& options) {
  Trials trials = trials_for(options);
  nlohmann::ordered_json results = nlohmann::ordered_json::array();
  int proved = 0;
  int flawed = 0;
  for (const auto& [algorithm, parameters] : requests_for(options)) {
    trials.fixed = parameters;
    const Verdict verdict = run_trials(*algorithm, trials);
    proved += verdict.proved;
    flawed += verdict.flaw.empty() ? 0 : 1;
    results.push_back({{"collective", name_of(algorithm->collective)},
                       {"algorithm", algorithm->name},
                       {"proved", verdict.proved},
                       {"skipped", verdict.skipped}});
    if (!verdict.flaw.empty()) results.back()["flaw"] = verdict.flaw;
    if (options.json) continue;
    fmt::print("{:<20} {:<19} {}\n", name_of(algorithm->collective), algorithm->name, verdict_in_words(verdict));
    std::fflush(stdout);
  }
  if (options.json)
    fmt::print(
        "{}\n",
        nlohmann::ordered_json{{"format", 1}, {"proved", proved}, {"flawed", flawed}, {"results", results}}.dump(2));
  else
    fmt::print("\n{} calls proved right; flaws in {} of {} algorithms.\n", proved, flawed, results.size());
  if (proved == 0 && flawed == 0) throw InputError("nothing was proved, because every trial was skipped");
  return flawed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

Command verify_command() {
  const auto options = std::make_shared<VerifyOptions>();
  Command command{
      .name = "verify",
      .summary = "Prove schedules right, with no MPI job; with no options, the whole catalogue on a few ranks",
      .options = {{"--algorithm", &options->algorithm, "Such as ring or binomial:radix=4 (default: all)"},
                  {"--collectives,--collective", &options->collectives, "Such as bcast,allreduce (default: all)"},
                  {"--ranks", &options->ranks, "Such as 1-64,2000, on random ragged placements unless one is given"},
                  {"--trials", &options->trials, "For each algorithm and number of ranks"},
                  {"--seed", &options->seed, "Of the first trial"},
                  {"--json", &options->json, "Print JSON"}},
      .run = [options] { return verify_catalogue(*options); }};
  std::ranges::copy(options->job.options(), std::back_inserter(command.options));
  return command;
}

}  // namespace topocoll::cli
