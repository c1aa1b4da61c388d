#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <memory>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "cli/calibrate/plot.hpp"
#include "cli/calibrate/probes.hpp"
#include "cli/commands.hpp"
#include "cli/trials.hpp"
#include "runtime/diagnostics.hpp"
#include "selection/calibration/experiments.hpp"
#include "selection/calibration/tables.hpp"
#include "selection/config/keys.hpp"
#include "selection/config/rewrite.hpp"
#include "topology/input_error.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

struct CalibrateOptions {
  std::string output, plot, curves, beside, name;
  std::vector<std::string> collectives{"bcast", "allreduce"};
  bool built_in_rates = false, json = false;

  bool wants_curves() const { return !plot.empty() || !curves.empty(); }
};

Curves::Panel level_panel(const Measurements& measurements, const Model& model) {
  Curves::Panel panel{"One message, by the level that its ranks share", {}};
  for (std::size_t level = 0; level < level_count; ++level) {
    if (!measurements.levels[level].is_spanned()) continue;
    Curves::Series& series = panel.series.emplace_back(Curves::Series{std::string(level_tables[level]), {}});
    for (const auto [bytes, seconds] : measurements.levels[level].typical_one_way())
      series.points.push_back({bytes, seconds, one_way_seconds(model, static_cast<Level>(level), bytes)});
  }
  return panel;
}

/// The few that come nearest to winning at any of the sizes.
std::vector<const Algorithm*> algorithms_to_plot(std::span<const Ranking> rankings) {
  constexpr std::size_t most = 6;
  std::vector<const Algorithm*> chosen;
  for (std::size_t place = 0; place < most; ++place)
    for (const Ranking& ranking : rankings)
      if (place < ranking.ranked.size() && chosen.size() < most &&
          std::ranges::count(chosen, ranking.ranked[place].algorithm) == 0)
        chosen.push_back(ranking.ranked[place].algorithm);
  return chosen;
}

/// Each algorithm with the parameters that the model would give it, up to the size at which time runs out.
Curves::Panel algorithm_panel(std::span<const bench::Cell> cells, const Policy& policy, bench::JobClock& clock,
                              double seconds) {
  constexpr double longest_call = 0.1;
  const double deadline = bench::over_all_ranks(clock.now()) + seconds;
  std::vector<Ranking> rankings;
  for (const bench::Cell& cell : cells)
    rankings.push_back(rank_candidates(policy, world_placement(), Trial(cell, clock).call()));
  const std::vector<const Algorithm*> algorithms = algorithms_to_plot(rankings);

  Curves::Panel panel{fmt::format("{}, by algorithm", name_of(cells.front().collective)), {}};
  for (const Algorithm* algorithm : algorithms) panel.series.push_back({std::string(algorithm->name), {}});
  for (std::size_t index = 0; index < cells.size(); ++index) {
    Trial trial(cells[index], clock);
    for (const auto& [algorithm, parameters, cost] : rankings[index].ranked) {
      const std::size_t series = std::ranges::find(algorithms, algorithm) - algorithms.begin();
      if (series == algorithms.size() || cost.seconds() > longest_call) continue;
      if (bench::over_all_ranks(clock.now()) > deadline) return panel;
      if (const double measured = trial.time({algorithm, parameters}, 0, 0.02); std::isfinite(measured))
        panel.series[series].points.push_back({static_cast<double>(trial.call().bytes), measured, cost.seconds()});
    }
  }
  return panel;
}

void add_algorithm_panels(Curves& curves, std::span<const bench::Cell> cells, const Model& model) {
  constexpr double seconds_for_all = 10;
  std::map<Collective, std::vector<bench::Cell>> by_collective;
  for (const bench::Cell& cell : cells) by_collective[cell.collective].push_back(cell);
  bench::JobClock clock;
  for (const auto& [collective, own_cells] : by_collective) {
    if (rank_in(MPI_COMM_WORLD) == 0) fmt::print(stderr, "Timing the algorithms for {}\n", name_of(collective));
    curves.panels.push_back(
        algorithm_panel(own_cells, {model}, clock, seconds_for_all / static_cast<double>(by_collective.size())));
  }
}

void print_figures(const Calibration& calibration, const std::string& path) {
  const auto print_row = [](const auto&... cells) {
    fmt::print("{:<8} {:>10} {:>10} {:>12} {:>12} {:>12}\n", cells...);
  };
  print_row("level", "latency", "overhead", "one flow", "one rank", "shared");
  for (std::size_t level = 0; level < level_count; ++level) {
    const LevelModel& link = calibration.model.levels[level];
    if (calibration.basis[level] != static_cast<Level>(level)) continue;
    print_row(level_tables[level], format_quantity(Quantity::time, link.latency),
              format_quantity(Quantity::time, link.overhead), format_quantity(Quantity::rate, link.flow_bandwidth),
              format_quantity(Quantity::rate, link.rank_bandwidth),
              calibration.saturated[level] ? format_quantity(Quantity::rate, link.shared_bandwidth) : "not filled");
  }
  fmt::print("Wrote {}. Name it in TOPOCOLL_CONFIG, or install it as etc/topocoll.toml.\n", path);
}

/// A rank's flows cannot together be faster than each of them alone.
void warn_if_disturbed(const Model& model) {
  const auto is_impossible = [](const LevelModel& link) {
    return link.rank_bandwidth > 4 * most_arrivals * link.flow_bandwidth;
  };
  if (std::ranges::any_of(model.levels, is_impossible))
    print_diagnostic("the times contradict each other; calibrate again when nothing else uses these cores");
}

void calibrate(const CalibrateOptions& options) {
  if (!options.beside.empty() && options.plot.empty()) throw InputError("--beside needs --plot");
  const auto cells = trial_cells(options.collectives, {"8", "64", "512", "4KiB", "32KiB", "256KiB", "2MiB"});
  std::vector<Curves> machines(1);
  on_first_rank([&] {  // before any time is spent
    read_config_to_rewrite(options.output);
    for (const std::string& path : {options.plot, options.curves}) {
      if (path == options.output) throw InputError(fmt::format("{} cannot hold both the config and the curves", path));
      if (!path.empty()) require_replaceable(path);
    }
    if (!options.beside.empty()) machines.push_back(read_curves(options.beside));
    fmt::print(stderr, "Calibrating on {}\n", describe_world());
  });

  const Measurements measurements = measure_machine(!options.built_in_rates);
  const Calibration calibration = fit_model(measurements);
  const std::string job = describe_world() + (simulated ? ", simulated" : "");
  on_first_rank([&] {
    const std::string occasion = fmt::format("on {:%Y-%m-%d} with {}", fmt::localtime(std::time(nullptr)), job);
    replace_file(options.output, with_calibration(read_config_to_rewrite(options.output), calibration, occasion));
    if (!options.json) print_figures(calibration, options.output);
    warn_if_disturbed(calibration.model);
  });

  Curves& curves = machines.front();
  curves = {fmt::format("{}: {}", options.name.empty() ? processor_name() : options.name, job),
            {level_panel(measurements, calibration.model)}};
  if (options.wants_curves()) add_algorithm_panels(curves, cells, calibration.model);
  on_first_rank([&] {
    if (options.json) fmt::print("{}", curves_as_json(curves));
    if (!options.curves.empty()) replace_file(options.curves, curves_as_json(curves));
    if (!options.plot.empty()) replace_file(options.plot, plot_as_svg(machines));
  });
}

}  // namespace

Command calibrate_command() {
  const auto options = std::make_shared<CalibrateOptions>();
  return {
      .name = "calibrate",
      .summary = "Measure the machine for the cost model: mpirun ... topocoll calibrate --output FILE",
      .options =
          {
              {"-o,--output", &options->output, "The config file to write. What you wrote in it yourself stays", true},
              {"--built-in-rates", &options->built_in_rates,
               "Keep the built-in copy and reduction rates; in a simulator such work is free"},
              {"--plot", &options->plot, "Draw measured against predicted times into this .svg file"},
              {"--collectives", &options->collectives, "Whose algorithms the plot shows (default: bcast,allreduce)"},
              {"--curves", &options->curves, "Save the plot's numbers in this JSON file"},
              {"--beside", &options->beside, "Draw another machine's saved curves beside these"},
              {"--name", &options->name, "Of this machine in the plot (default: the first host's)"},
              {"--json", &options->json, "Print the curves as JSON in place of the table"},
          },
      .run = [options] { return in_measuring_job([&] { calibrate(*options); }); },
  };
}

}  // namespace topocoll::cli
