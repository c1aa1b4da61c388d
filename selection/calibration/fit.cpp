#include "selection/calibration/fit.hpp"

#include <algorithm>
#include <span>

namespace topocoll {
namespace {

/// For work that takes no time, as in a simulator.
constexpr double highest_rate = 1e15;
/// A smaller difference from a prediction is noise.
constexpr double significant = 0.1;

double rate_of(double bytes, double seconds) { return bytes / std::max(seconds, bytes / highest_rate); }

double start_seconds(const LevelModel& link) { return link.latency + 2 * link.overhead; }

/// The slope at the long end, which neither start-up costs nor a traffic shaper's bursts affect.
double flow_bandwidth(std::span<const Sample> curve) {
  const Sample longest = curve.back();
  const Sample shorter = curve[curve.size() - 3];
  return rate_of(longest.bytes - shorter.bytes, std::max(longest.seconds - shorter.seconds, longest.seconds / 4));
}

/// Finds the step above the straight line that removes most of the squared relative error.
void fit_rendezvous(std::span<const Sample> curve, LevelModel& link) {
  const double start = curve.front().seconds;
  double weights = 0;
  double weighted_excess = 0;
  double best_gain = 0;
  link.rendezvous = 0;
  for (std::size_t first = curve.size() - 1; first > 0; --first) {
    const auto [bytes, seconds] = curve[first];
    const double weight = rate_of(1, seconds) * rate_of(1, seconds);
    weights += weight;
    weighted_excess += weight * (seconds - start - bytes / link.flow_bandwidth);
    const double step = weighted_excess / weights;
    if (step <= significant * start || step * weighted_excess <= best_gain) continue;
    best_gain = step * weighted_excess;
    link.rendezvous = step;
    link.eager_limit = curve[first - 1].bytes;
  }
}

/// The time of a volley without that of a message's start.
double transfer_seconds(const Model& model, const TimedVolley& timed) {
  const LevelModel& link = model[timed.volley.level];
  const double start = start_seconds(link) + (timed.volley.bytes > link.eager_limit ? link.rendezvous : 0);
  return std::max(timed.seconds - start, timed.seconds / 2);
}

void fit_link(Model& model, Level level, const LevelMeasurements& measured) {
  LevelModel& link = model[level];
  const std::vector<Sample> curve = measured.typical_one_way();
  const double start = curve.front().seconds;
  link.overhead = std::clamp(measured.seconds_per_message, 0.0, start / 2);
  link.latency = start - 2 * link.overhead;
  link.rank_bandwidth = link.flow_bandwidth = flow_bandwidth(curve);
  fit_rendezvous(curve, link);
  if (!measured.one_rank) return;
  const Volley& volley = measured.one_rank->volley;
  const double messages = level <= Level::node ? volley.sends + volley.arrivals : volley.sends;
  const double seen = rate_of(messages * volley.bytes, transfer_seconds(model, *measured.one_rank));
  link.rank_bandwidth = std::max(seen, link.flow_bandwidth);
}

/// The nearest measured level inwards, or else outwards.
std::optional<Level> basis_of(std::size_t level, const Measurements& measurements) {
  std::optional<Level> basis;
  for (std::size_t other = 0; other < level_count; ++other) {
    const bool same_side = (static_cast<Level>(other) <= Level::node) == (static_cast<Level>(level) <= Level::node);
    if (same_side && measurements.levels[other].is_spanned() && (other <= level || !basis))
      basis = static_cast<Level>(other);
  }
  return basis;
}

void extrapolate(Model& model, Level level, Level basis) {
  const Model built_in;
  model[level] = model[basis];
  // Where overheads take up a short message's whole time, scaling the latency alone would make all levels equally near.
  const double growth = start_seconds(built_in[level]) / start_seconds(built_in[basis]) - 1;
  model[level].latency = std::max(model[basis].latency + growth * start_seconds(model[basis]), 0.0);
  for (const auto figure : {&LevelModel::flow_bandwidth, &LevelModel::rank_bandwidth})
    model[level].*figure *= built_in[level].*figure / built_in[basis].*figure;
}

/// Sets a resource's bandwidth, which is boundless in the model so far, and tells whether the volley filled it.
/// If the other limits explain the time, the resource is only known to be no slower, and gets at least the guess.
bool fit_resource(const Model& model, double& bandwidth, double guess, const TimedVolley& timed, double messages) {
  const bool saturated = timed.seconds > (1 + significant) * ModelPricing(model).round(timed.volley).seconds();
  const double seen = rate_of(messages * timed.volley.bytes, transfer_seconds(model, timed));
  bandwidth = saturated ? seen : std::max(seen, guess);
  return saturated;
}

/// From the inside out, so that each resource is charged only with what the nearer ones leave unexplained.
void fit_contention(Calibration& result, const Measurements& measurements) {
  const Model built_in;
  Model& model = result.model;
  const auto fit = [&](std::size_t resource, std::size_t level, const std::optional<TimedVolley>& timed) {
    const double scale = model.levels[level].flow_bandwidth / built_in.levels[level].flow_bandwidth;
    const double guess = scale * built_in.bandwidth_of(resource);
    double& bandwidth = model.bandwidth_of(resource);
    if (timed)
      result.saturated[resource] = fit_resource(model, bandwidth, guess, *timed, timed->volley.shared[resource]);
    else
      bandwidth = guess;
  };
  for (std::size_t resource = 0; resource < shared_count; ++resource) model.bandwidth_of(resource) = highest_rate;
  for (std::size_t level = 0; level < level_count; ++level) {
    if (level >= switch_uplinks) fit(pair_at(static_cast<Level>(level)), level, measurements.levels[level].one_pair);
    fit(level, level, measurements.levels[level].shared_resource);
  }
}

}  // namespace

std::vector<Sample> LevelMeasurements::typical_one_way() const {
  std::vector<Sample> typical;
  for (std::size_t index = 0;; ++index) {
    std::vector<Sample> samples;
    for (const std::vector<Sample>& curve : one_way)
      if (index < curve.size()) samples.push_back(curve[index]);
    if (samples.empty() || samples.size() < one_way.size()) return typical;
    typical.push_back(std::ranges::max(samples, {}, &Sample::seconds));
  }
}

Calibration fit_model(const Measurements& measurements) {
  Calibration result;
  Model& model = result.model;
  for (std::size_t level = 0; level < level_count; ++level)
    if (measurements.levels[level].is_spanned()) fit_link(model, static_cast<Level>(level), measurements.levels[level]);
  for (std::size_t level = 0; level < level_count; ++level)
    if ((result.basis[level] = basis_of(level, measurements)))
      extrapolate(model, static_cast<Level>(level), *result.basis[level]);
  // A slow link hides the handshake, but the MPI's protocol is the same as on a nearer one.
  for (std::size_t level = switch_uplinks; level < level_count; ++level)
    if (model.levels[level].rendezvous == 0) model.levels[level].eager_limit = model.levels[level - 1].eager_limit;
  fit_contention(result, measurements);

  if (const std::optional<CoreMeasurements>& core = measurements.core) {
    result.has_core = true;
    model.copy_rate = rate_of(core->copy.bytes, core->copy.seconds);
    model.reduction_rate = rate_of(core->reduction.bytes, core->reduction.seconds);
    model.step_overhead = std::max(core->seconds_per_step, 0.0);
  }
  return result;
}

double one_way_seconds(const Model& model, Level level, double bytes) {
  return ModelPricing(model).round({.level = level, .bytes = bytes, .sends = 1}).seconds();
}

}  // namespace topocoll
