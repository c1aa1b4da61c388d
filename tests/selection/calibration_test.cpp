#include <cmath>
#include <random>
#include <set>

#include "algorithms/verification/placements.hpp"
#include "catch.hpp"
#include "selection/calibration/experiments.hpp"
#include "selection/calibration/tables.hpp"
#include "selection/calibration/tuning.hpp"
#include "selection/config/config_file.hpp"

namespace topocoll {
namespace {

/// What calibrate would measure on a machine that behaves just like the model, with each time scaled by `noise()`.
Measurements measured_on(const Model& machine, std::span<const Place> places, const auto& noise) {
  Measurements measurements;
  for (const Experiment& experiment : plan_experiments(places)) {
    LevelMeasurements& level = measurements.levels[static_cast<std::size_t>(experiment.level)];
    const Volley volley = volley_of(experiment.flows, places, 1 << 21);
    const TimedVolley timed{volley, ModelPricing(machine).round(volley).seconds() * noise()};
    if (experiment.subject == Subject::one_rank) level.one_rank = timed;
    if (experiment.subject == Subject::shared_resource) level.shared_resource = timed;
    if (experiment.subject == Subject::one_pair) level.one_pair = timed;
    if (experiment.subject != Subject::one_flow) continue;
    level.seconds_per_message = machine[experiment.level].overhead * noise();
    std::vector<Sample>& curve = level.one_way.emplace_back();
    for (int power = 3; power <= 22; ++power)
      curve.push_back({std::exp2(power), one_way_seconds(machine, experiment.level, std::exp2(power)) * noise()});
  }
  return measurements;
}

Settings settings_in(const std::string& text) {
  Settings settings;
  apply_config(settings, {"written.toml", text});
  return settings;
}

bool is_near(double value, double expected) { return std::abs(value / expected - 1) < 0.03; }

TEST_CASE("fitting recovers a machine's figures, and the config keeps them") {
  Model machine;
  machine[Level::network_switch] = {2e-6, 0.4e-6, 8192, 3e-6, 5e9, 8e9, 12e9};
  machine[Level::machine] = {5e-6, 0.4e-6, 4096, 9e-6, 4e9, 6e9, 25e9};
  machine.group_pair_bandwidth = 10e9;
  std::vector<Place> places(160);
  for (int rank = 0; rank < 160; ++rank)
    places[rank] = {.node = rank / 4, .network_switch = rank / 32, .group = rank / 32};

  const Calibration fitted = fit_model(measured_on(machine, places, [] { return 1.0; }));
  const Model model = settings_in(with_calibration({"a.toml", ""}, fitted, "in a test")).policy.model;
  for (const Level level : {Level::network_switch, Level::machine})
    for (const auto figure :
         {&LevelModel::latency, &LevelModel::overhead, &LevelModel::eager_limit, &LevelModel::rendezvous,
          &LevelModel::flow_bandwidth, &LevelModel::rank_bandwidth, &LevelModel::shared_bandwidth}) {
      CAPTURE(level, model[level].*figure, machine[level].*figure);
      CHECK(is_near(model[level].*figure, machine[level].*figure));
    }
  CHECK(is_near(model.group_pair_bandwidth, 10e9));
  CHECK(fitted.basis[static_cast<std::size_t>(Level::group)] == Level::network_switch);
  CHECK(model.copy_rate == Model().copy_rate);
}

TEST_CASE("a thin link between two switches is not taken for the limit of all their uplinks") {
  Model machine;
  machine.switch_pair_bandwidth = 40e9;
  std::vector<Place> places(48);
  for (int rank = 0; rank < 48; ++rank) places[rank] = {.node = rank, .network_switch = rank / 6};
  const Calibration fitted = fit_model(measured_on(machine, places, [] { return 1.0; }));
  const Model model = settings_in(with_calibration({"a.toml", ""}, fitted, "in a test")).policy.model;
  CHECK(is_near(model.switch_pair_bandwidth, 40e9));
  CHECK(model[Level::group].shared_bandwidth >= 150e9);
}

TEST_CASE("levels that the job did not span are farther, even if no latency was measured") {
  Model machine;
  machine[Level::cache].latency = 0;
  const Model model = fit_model(measured_on(machine, std::vector<Place>(2), [] { return 1.0; })).model;
  CHECK(one_way_seconds(model, Level::node, 1) > 1.5 * one_way_seconds(model, Level::cache, 1));
}

TEST_CASE("experiments stay small and cross their levels, and any noise gives a valid config") {
  std::mt19937 random(1);
  for (unsigned seed = 1; seed <= 60; ++seed) {
    const std::vector<Place> places =
        ragged_placement(seed == 60 ? 20'000 : static_cast<int>(seed * seed / 8 + 1), seed);
    std::set<Level> spanned;
    for (std::size_t a = 0; a < places.size() && a < 300; ++a)
      for (std::size_t b = 0; b < a; ++b) spanned.insert(shared_level(places[a], places[b]));
    for (const Experiment& experiment : plan_experiments(places)) {
      const Volley volley = volley_of(experiment.flows, places, 1);
      CHECK(experiment.flows.size() <= most_flows);
      CHECK(volley.arrivals <= most_arrivals);
      if (experiment.subject != Subject::one_flow) continue;
      CHECK(volley.level == experiment.level);
      spanned.erase(experiment.level);
    }
    CHECK(spanned.empty());
    Measurements noisy = measured_on(Model(), places, [&] { return std::lognormal_distribution(0.0, 2.0)(random); });
    noisy.core = {{1e6, 0}, {1e6, 1e-4}, -1e-9};
    CHECK_NOTHROW(with_calibration({"a.toml", ""}, fit_model(noisy), "in a test"));
  }
}

TEST_CASE("tuning writes a rule only where the pick loses every round by the margin") {
  const Placement placement(regular_placement(16, 4, 2));
  const auto heat = [](std::size_t bytes, std::vector<double> native) {
    const Contender pick{parse_request(Collective::bcast, "binomial"), 1, {1, 1, 1}};
    return Heat{Collective::bcast, bytes, {pick, {Request{}, 0, std::move(native)}}};
  };
  const std::vector heats{heat(16, {0.95, 0.95, 0.95}), heat(256, {0.5, 0.6, 0.5}), heat(4096, {0.1, 0.1, 1.2})};
  const std::string mine = "[[rule]] # mine\ncollective = 'bcast'\nsize = 100\nalgorithm = 'auto'\n";
  const std::string text = with_tuned_rules({"a.toml", mine}, heats, Spread(placement), 0.1);
  const Policy policy = settings_in(text).policy;
  const auto is_native = [&](std::size_t bytes) {
    return !choose(policy, placement, {.collective = Collective::bcast, .bytes = bytes}).algorithm;
  };
  CHECK(text.starts_with(mine));
  CHECK((is_native(65) && is_native(1024)));
  CHECK_FALSE((is_native(64) || is_native(100) || is_native(1025)));
  CHECK(with_tuned_rules({"a.toml", text}, heats, Spread(placement), 0.1) == text);
  const Spread other(Placement(regular_placement(8, 4, 2)));
  CHECK(settings_in(with_tuned_rules({"a.toml", text}, heats, other, 0.1)).policy.rules.size() == 3);
}

TEST_CASE("the contenders start with the model's pick, and respect reproducible mode") {
  const Placement placement(regular_placement(16, 4, 2));
  const Call call{.collective = Collective::allreduce, .bytes = 4096, .element = 8};
  const std::vector<Contender> contenders = contenders_for({}, placement, call, {});
  CHECK(contenders.front().request.algorithm == choose({}, placement, call).algorithm);
  CHECK(contenders.back().request == Request{});
  for (const Contender& contender : contenders_for({.model = {}, .reproducible = true}, placement, call, {}))
    CHECK((contender.request.algorithm && contender.request.algorithm->reproducible));
}

}  // namespace
}  // namespace topocoll
