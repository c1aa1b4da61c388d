#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "algorithms/pricing.hpp"
#include "topology/place.hpp"

namespace topocoll {

/// One message, between world ranks.
struct Flow {
  int from;
  int to;
};

/// What an experiment is to reveal.
enum class Subject : std::uint8_t {
  one_flow,         ///< round trips over the message sizes
  one_rank,         ///< a rank exchanges with several others
  shared_resource,  ///< as many ranks as can use it at once
  one_pair,         ///< as many as can send from one switch or group to one other
};

struct Experiment {
  Subject subject;
  Level level;  ///< whose figures it yields
  std::vector<Flow> flows;
};

constexpr int most_flows = 256;
/// That any rank has in one experiment.
constexpr int most_arrivals = 4;

/// Experiments for each level that the ranks span, nearest first. Their number and size do not grow with the job.
std::vector<Experiment> plan_experiments(std::span<const Place> place_of_rank);

/// The flows, all at once, in the model's terms.
Volley volley_of(std::span<const Flow> flows, std::span<const Place> place_of_rank, double bytes);

}  // namespace topocoll
