#pragma once

#include "algorithms/candidates.hpp"

namespace topocoll {

/// Looks for an algorithm's cheapest parameters by changing one at a time, since all combinations are thousands.
class ParameterSearch {
 public:
  /// The parameters that `fixed` sets stay as they are.
  ParameterSearch(const Algorithm& algorithm, const Scenario& fixed, const UsualValues& usual, const Pricing& pricing);

  /// Tries each value of each parameter once. Returns whether another sweep could find more.
  bool sweep();
  void finish();

  const Algorithm& algorithm() const { return *algorithm_; }
  const Parameters& parameters() const { return best_.parameters; }
  bool is_admitted() const { return admitted_; }
  double seconds() const { return seconds_; }

 private:
  template <class Iterator>
  void walk(Parameter parameter, Iterator value, Iterator end);
  double try_value(Parameter parameter, int value);
  bool admits(const Scenario& scenario) const { return !algorithm_->admits || algorithm_->admits(scenario); }

  const Algorithm* algorithm_;
  const UsualValues* usual_;
  const Pricing* pricing_;
  Parameters fixed_;
  Scenario best_;
  bool admitted_ = false;
  double seconds_ = 0;
  std::size_t settled_ = 0;  // parameters in a row that are at their best for the others
};

}  // namespace topocoll
