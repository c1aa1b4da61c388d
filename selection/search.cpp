#include "selection/search.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

namespace topocoll {
namespace {

/// Segments mean steps to build and to poll, which the model does not see. So each doubling must gain 1%.
double weighed(double seconds, const Parameters& parameters) {
  return seconds * (1 + 0.01 * static_cast<double>(std::bit_width(static_cast<unsigned>(parameters.segments))));
}

}  // namespace

ParameterSearch::ParameterSearch(const Algorithm& algorithm, const Scenario& fixed, const UsualValues& usual,
                                 const Pricing& pricing, const Parameters& hint)
    : algorithm_(&algorithm),
      usual_(&usual),
      pricing_(&pricing),
      placement_(&fixed.placement),
      call_(fixed.call),
      fixed_(fixed.parameters),
      best_(fixed_) {
  for (const Parameter parameter : algorithm.parameters)
    if (fixed_.get(parameter) == 0)
      best_.set(parameter, hint.get(parameter) != 0 ? hint.get(parameter) : usual.first_guess(parameter));
  // Where the guess needs too much scratch memory, start from what needs least.
  for (const auto& [parameter, value] : {std::pair{Parameter::radix, usual.of(Parameter::radix).front()},
                                         {Parameter::segments, usual.of(Parameter::segments).back()}})
    if (!admits(best_) && fixed_.get(parameter) == 0 && best_.get(parameter) != 0) best_.set(parameter, value);
  admitted_ = admits(best_);
  seconds_ = algorithm.cost(with(best_), pricing).seconds();
}

/// Walks away from the best value while there is hope. Cost has one rough valley over the segments, a valley with teeth
/// over the radix, and no order at all over the other parameters.
template <class Iterator>
void ParameterSearch::walk(Parameter parameter, Iterator value, Iterator end) {
  constexpr double roughness = 1.01;
  constexpr double tallest_tooth = 1.15;
  for (; value != end; ++value) {
    const double seconds = try_value(parameter, *value);
    if (parameter == Parameter::segments && seconds > roughness * seconds_) return;
    if (parameter == Parameter::radix && seconds > tallest_tooth * seconds_) return;
  }
}

void ParameterSearch::sweep() {
  const std::vector<Parameter>& all = algorithm_->parameters;
  for (auto parameter = all.begin(); parameter != all.end() && settled_ < all.size(); ++parameter) {
    ++settled_;
    if (fixed_.get(*parameter) != 0) continue;
    const std::span<const int> values = usual_->of(*parameter);
    const auto start = std::ranges::find(values, best_.get(*parameter));
    const auto below = std::make_reverse_iterator(start);
    walk(*parameter, start + 1, values.end());
    walk(*parameter, below, values.rend());
    // No pipeline at all is a valley of its own.
    if (*parameter == Parameter::segments && best_.segments > 2) try_value(*parameter, 1);
  }
}

/// Any parameters that the algorithm admits beat any that it does not. Returns their cost, or 0 if they are not
/// admitted.
double ParameterSearch::try_value(Parameter parameter, int value) {
  Parameters trial = best_;
  trial.set(parameter, value);
  if (!admits(trial)) return 0;
  const double seconds = algorithm_->cost(with(trial), *pricing_).seconds();
  if (!admitted_ || weighed(seconds, trial) < weighed(seconds_, best_)) {
    best_ = trial;
    admitted_ = true;
    seconds_ = seconds;
    settled_ = 1;
  }
  return seconds;
}

}  // namespace topocoll
