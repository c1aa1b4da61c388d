#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/trials.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"
#include "selection/calibration/tuning.hpp"
#include "selection/config/config_file.hpp"
#include "selection/config/rewrite.hpp"
#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"
#include "transport/exchange.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

struct TuneOptions {
  std::string output;
  std::vector<std::string> collectives{"barrier",   "bcast",    "reduce", "allreduce", "reduce_scatter_block",
                                       "allgather", "alltoall", "gather", "scatter",   "scan"};
  std::vector<std::string> sizes{"8", "256", "4KiB", "64KiB", "512KiB", "4MiB"};
  Breadth breadth;
  double margin_percent = 10;
  double seconds = 0.05;
  bool without_native = false, json = false;
};

/// The rules will be used with the output file's figures, so those decide what the model picks.
Policy policy_for_tuning(const std::string& output) {
  Settings settings = running_job()->settings();
  if (!output.empty())
    apply_config(settings,
                 {output, from_first_rank(MPI_COMM_WORLD, [&] { return read_config_to_rewrite(output).text; })});
  return settings.policy;
}

/// The contenders take turns, so that a passing disturbance cannot decide.
void run_rounds(Heat& heat, Trial& trial, double seconds) {
  const int rounds = simulated ? 1 : 3;
  for (int round = 0; round < rounds; ++round)
    for (Contender& contender : heat.contenders)
      contender.measured.push_back(trial.time(contender.request, round, seconds / rounds));
}

class HeatTable {
 public:
  HeatTable(std::FILE* stream, double margin) : stream_(stream), margin_(margin) {
    fmt::print(stream_, "Tuning on {}. Median times in microseconds.\n\n", describe_world());
    print_line("", "collective", "size", "pick", "predicted", "measured", "best other", "rule");
  }

  void print(const Heat& heat, std::size_t cell, std::size_t cells) const {
    const auto microseconds = [](double seconds) {
      return std::isfinite(seconds) ? fmt::format("{:.2f}", seconds * 1e6) : "WRONG";
    };
    const Contender& pick = heat.pick();
    const auto rival =
        std::ranges::min_element(heat.contenders.begin() + 1, heat.contenders.end(), {}, &Contender::typical);
    const Contender* const winner = heat.upset(margin_);
    print_line(fmt::format("{}/{}", cell + 1, cells), name_of(heat.collective), format_byte_size(heat.bytes),
               to_string(Request{pick.request.algorithm}), microseconds(pick.predicted), microseconds(pick.typical()),
               rival == heat.contenders.end() ? "" : microseconds(rival->typical()),
               winner ? to_string(winner->request) : "");
  }

 private:
  void print_line(const auto&... columns) const {
    fmt::print(stream_, "{:>7}  {:<20} {:>9}  {:<20} {:>10} {:>10} {:>10}  {}\n", columns...);
    std::fflush(stream_);
  }

  std::FILE* stream_;
  double margin_;
};

std::string heats_as_json(std::span<const Heat> heats, double margin) {
  using Json = nlohmann::ordered_json;
  Json cells = Json::array();
  for (const Heat& heat : heats) {
    Json contenders = Json::array();
    for (const Contender& contender : heat.contenders)
      contenders.push_back({{"algorithm", to_string(contender.request)},
                            {"predicted_seconds", contender.request.algorithm ? Json(contender.predicted) : Json()},
                            {"seconds", contender.typical()}});
    const Contender* const winner = heat.upset(margin);
    cells.push_back({{"collective", name_of(heat.collective)},
                     {"bytes", heat.bytes},
                     {"contenders", contenders},
                     {"rule", winner ? Json(to_string(winner->request)) : Json()}});
  }
  return Json{{"format", 1}, {"ranks", size_of(MPI_COMM_WORLD)}, {"cells", cells}}.dump(2) + "\n";
}

void conclude(std::span<const Heat> heats, const TuneOptions& options) {
  const double margin = options.margin_percent / 100;
  const Spread spread(world_placement());
  if (!options.output.empty())
    replace_file(options.output, with_tuned_rules(read_config_to_rewrite(options.output), heats, spread, margin));
  if (options.json) return fmt::print("{}", heats_as_json(heats, margin));

  fmt::print("\nThe model's pick lost in {} of {} cells.\n",
             std::ranges::count_if(heats, [&](const Heat& heat) { return heat.upset(margin); }), heats.size());
  if (options.output.empty())
    fmt::print("\n{}", tuned_rules(heats, spread, margin));
  else
    fmt::print("Wrote {}, with a rule for each.\n", options.output);
}

void tune(TuneOptions options) {
  if (!(options.seconds > 0)) throw InputError("--seconds must be above zero");
  if (!(options.margin_percent >= 0)) throw InputError("--margin must not be negative");
  options.breadth.native = !options.without_native;
  const std::vector<bench::Cell> cells = trial_cells(options.collectives, options.sizes);
  const Policy policy = policy_for_tuning(options.output);
  std::optional<HeatTable> table;
  if (rank_in(MPI_COMM_WORLD) == 0) table.emplace(options.json ? stderr : stdout, options.margin_percent / 100);

  bench::JobClock clock;
  std::vector<Heat> heats;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    Trial trial(cells[index], clock);
    const Call& call = trial.call();
    // Small sizes all come to one element for each rank.
    if (!heats.empty() && heats.back().collective == call.collective && heats.back().bytes == call.bytes) continue;
    heats.push_back({call.collective, call.bytes, contenders_for(policy, world_placement(), call, options.breadth)});
    run_rounds(heats.back(), trial, options.seconds);
    if (table) table->print(heats.back(), index, cells.size());
  }
  on_first_rank([&] { conclude(heats, options); });
}

}  // namespace

Command tune_command() {
  const auto options = std::make_shared<TuneOptions>();
  return {
      .name = "tune",
      .summary = "Write rules where the model's pick measurably loses: mpirun ... topocoll tune --output FILE",
      .options =
          {
              {"-o,--output", &options->output, "The config file to add them to (default: print them)"},
              {"--collectives", &options->collectives, "Such as bcast,allreduce (default: ten with equal counts)"},
              {"--sizes", &options->sizes, "Of one rank's largest buffer (default: 8,256,4KiB,64KiB,512KiB,4MiB)"},
              {"--algorithms", &options->breadth.algorithms, "How many of the model's leading algorithms to time"},
              {"--varied", &options->breadth.varied, "How many of those to time with neighbouring parameters too"},
              {"--without-native", &options->without_native, "Leave out the host MPI's own collectives"},
              {"--margin", &options->margin_percent, "The percentage by which the pick must lose"},
              {"--seconds", &options->seconds, "About how long to time each candidate"},
              {"--json", &options->json, "Print JSON, with the table as progress on standard error"},
          },
      .run = [options] { return in_measuring_job([&] { tune(*options); }); },
  };
}

}  // namespace topocoll::cli
