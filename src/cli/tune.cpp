#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/bench/measure.hpp"
#include "cli/commands.hpp"
#include "cli/replay/stopwatch.hpp"
#include "cli/replay/workload_cells.hpp"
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
  std::string output, workload;
  std::vector<std::string> collectives, sizes;
  Breadth breadth;
  double margin_percent = 10;
  double seconds = 0.05;
  bool without_native = false, json = false;
};

/// The heats on communicators of one shape.
struct Meeting {
  Spread spread;
  std::vector<Heat> heats{};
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
void run_rounds(Heat& heat, double seconds, const std::function<double(const Request&, int, double)>& time) {
  const int rounds = simulated ? 1 : 3;
  for (int round = 0; round < rounds; ++round)
    for (Contender& contender : heat.contenders)
      contender.measured.push_back(time(contender.request, round, seconds / rounds));
}

class HeatTable {
 public:
  HeatTable(std::FILE* stream, double margin) : stream_(stream), margin_(margin) {
    fmt::print(stream_, "Tuning on {}. Median times in microseconds.\n\n", describe_world());
    print_line("", "collective", "ranks", "size", "pick", "predicted", "measured", "best other", "rule");
  }

  void print(const Meeting& meeting, std::size_t cell, std::size_t cells) const {
    const Heat& heat = meeting.heats.back();
    const auto microseconds = [](double seconds) {
      return std::isfinite(seconds) ? fmt::format("{:.2f}", seconds * 1e6) : "WRONG";
    };
    const Contender& pick = heat.pick();
    const auto rival =
        std::ranges::min_element(heat.contenders.begin() + 1, heat.contenders.end(), {}, &Contender::typical);
    const Contender* const winner = heat.upset(margin_);
    print_line(fmt::format("{}/{}", cell + 1, cells), name_of(heat.collective), meeting.spread.ranks,
               has_common_size(heat.collective) ? format_byte_size(heat.bytes) : "varying",
               to_string(Request{pick.request.algorithm}), microseconds(pick.predicted), microseconds(pick.typical()),
               rival == heat.contenders.end() ? "" : microseconds(rival->typical()),
               winner ? to_string(winner->request) : "");
  }

 private:
  void print_line(const auto&... columns) const {
    fmt::print(stream_, "{:>7}  {:<20} {:>6} {:>9}  {:<20} {:>10} {:>10} {:>10}  {}\n", columns...);
    std::fflush(stream_);
  }

  std::FILE* stream_;
  double margin_;
};

std::string heats_as_json(std::span<const Meeting> meetings, double margin) {
  using Json = nlohmann::ordered_json;
  Json cells = Json::array();
  const auto add_cell = [&](const Heat& heat, const Spread& spread) {
    Json contenders = Json::array();
    for (const Contender& contender : heat.contenders)
      contenders.push_back({{"algorithm", to_string(contender.request)},
                            {"predicted_seconds", contender.request.algorithm ? Json(contender.predicted) : Json()},
                            {"seconds", contender.typical()}});
    const Contender* const winner = heat.upset(margin);
    cells.push_back({{"collective", name_of(heat.collective)},
                     {"ranks", spread.ranks},
                     {"bytes", heat.bytes},
                     {"contenders", contenders},
                     {"rule", winner ? Json(to_string(winner->request)) : Json()}});
  };
  for (const Meeting& meeting : meetings)
    for (const Heat& heat : meeting.heats) add_cell(heat, meeting.spread);
  return Json{{"format", 1}, {"ranks", size_of(MPI_COMM_WORLD)}, {"cells", cells}}.dump(2) + "\n";
}

void conclude(std::span<const Meeting> meetings, const TuneOptions& options) {
  const double margin = options.margin_percent / 100;
  TextFile config = options.output.empty() ? TextFile() : read_config_to_rewrite(options.output);
  std::string rules;
  std::size_t cells = 0;
  std::size_t upsets = 0;
  for (const auto& [spread, heats] : meetings) {
    if (!options.output.empty()) config.text = with_tuned_rules(config, heats, spread, margin);
    rules += tuned_rules(heats, spread, margin);
    cells += heats.size();
    upsets += std::ranges::count_if(heats, [&](const Heat& heat) { return heat.upset(margin); });
  }
  if (!options.output.empty()) replace_file(options.output, config.text);
  if (options.json) return fmt::print("{}", heats_as_json(meetings, margin));

  fmt::print("\nThe model's pick lost in {} of {} cells.\n", upsets, cells);
  if (options.output.empty())
    fmt::print("\n{}", rules);
  else
    fmt::print("Wrote {}, with a rule for each.\n", options.output);
}

/// Prints the latest heat, which is that of one of so many cells.
using ShowHeat = std::function<void(const Meeting&, std::size_t cell, std::size_t cells)>;

std::vector<Meeting> race_on_world(const TuneOptions& options, const Policy& policy, const ShowHeat& show) {
  const std::vector<std::string> usual_collectives{
      "barrier",   "bcast",    "reduce", "allreduce", "reduce_scatter_block",
      "allgather", "alltoall", "gather", "scatter",   "scan"};
  const std::vector<std::string> usual_sizes{"8", "256", "4KiB", "64KiB", "512KiB", "4MiB"};
  const std::vector<bench::Cell> cells =
      trial_cells(options.collectives.empty() ? usual_collectives : options.collectives,
                  options.sizes.empty() ? usual_sizes : options.sizes);
  bench::JobClock clock;
  Meeting meeting{Spread(world_placement())};
  std::vector<Heat>& heats = meeting.heats;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    Trial trial(cells[index], clock);
    const Call& call = trial.call();
    // Small sizes all come to one element for each rank.
    if (!heats.empty() && heats.back().collective == call.collective && heats.back().bytes == call.bytes) continue;
    heats.push_back({call.collective, call.bytes, contenders_for(policy, world_placement(), call, options.breadth)});
    run_rounds(heats.back(), options.seconds, std::bind_front(&Trial::time, &trial));
    show(meeting, index, cells.size());
  }
  return {meeting};
}

std::vector<Meeting> race_on_workload(const TuneOptions& options, const Policy& policy, const ShowHeat& show) {
  if (!options.sizes.empty()) throw InputError("--sizes does not go with --workload, which has sizes of its own");
  Player player({.file = options.workload, .collectives = options.collectives});
  const std::vector<WorkloadCell> cells = slowest_cells(player);
  Stopwatch stopwatch;
  std::vector<Meeting> meetings;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const std::size_t event = cells[index].event;
    const Call& call = player.plot().events[event].call;
    if (meetings.empty() || meetings.back().spread != cells[index].spread) meetings.push_back({cells[index].spread});
    std::vector<Heat>& heats = meetings.back().heats;
    heats.push_back({call.collective, call.bytes,
                     contenders_for(policy, placement_of_event(player, event), call, options.breadth)});
    run_rounds(heats.back(), options.seconds, [&](const Request& request, int /*round*/, double seconds) {
      player.impose(event, request);
      return stopwatch.typical([&] { player.play(event, bench::interposed()); }, seconds);
    });
    show(meetings.back(), index, cells.size());
  }
  return meetings;
}

void tune(TuneOptions options) {
  if (!(options.seconds > 0)) throw InputError("--seconds must be above zero");
  if (!(options.margin_percent >= 0)) throw InputError("--margin must not be negative");
  options.breadth.native = !options.without_native;
  const Policy policy = policy_for_tuning(options.output);
  std::optional<HeatTable> table;
  const ShowHeat show = [&](const Meeting& meeting, std::size_t cell, std::size_t cells) {
    if (rank_in(MPI_COMM_WORLD) != 0) return;
    if (!table) table.emplace(options.json ? stderr : stdout, options.margin_percent / 100);
    table->print(meeting, cell, cells);
  };
  const std::vector<Meeting> meetings =
      (options.workload.empty() ? race_on_world : race_on_workload)(options, policy, show);
  on_first_rank([&] { conclude(meetings, options); });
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
              {"--workload", &options->workload, "Tune for the calls of this recording, from topocoll run --record"},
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
