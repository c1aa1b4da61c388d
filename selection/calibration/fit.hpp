#pragma once

#include <array>
#include <optional>
#include <vector>

#include "selection/model.hpp"

namespace topocoll {

struct Sample {
  double bytes;
  double seconds;
};

struct TimedVolley {
  Volley volley;
  double seconds;
};

struct LevelMeasurements {
  /// For each of some pairs of ranks, half a round trip over rising sizes. There are at least three sizes.
  std::vector<std::vector<Sample>> one_way;
  double seconds_per_message = 0;  ///< that each further short message adds to a burst
  std::optional<TimedVolley> one_rank;
  std::optional<TimedVolley> shared_resource;
  std::optional<TimedVolley> one_pair;

  bool is_spanned() const { return !one_way.empty(); }
  /// Of the slowest pair, for which a collective waits.
  std::vector<Sample> typical_one_way() const;
};

struct CoreMeasurements {
  Sample copy;
  Sample reduction;
  double seconds_per_step;
};

struct Measurements {
  std::array<LevelMeasurements, level_count> levels;
  std::optional<CoreMeasurements> core;
};

struct Calibration {
  Model model;
  /// The measured level on which each level's figures rest. It is on the same side of the NIC, or there is none.
  std::array<std::optional<Level>, level_count> basis{};
  /// Whether the job was able to fill each shared resource.
  std::array<bool, shared_count> saturated{};
  bool has_core = false;
};

/// What was not measured keeps its built-in proportion to what was. All figures are valid, however noisy the times.
Calibration fit_model(const Measurements& measurements);

/// What the model predicts for half a round trip.
double one_way_seconds(const Model& model, Level level, double bytes);

}  // namespace topocoll
