#pragma once

#include "algorithms/candidates.hpp"

namespace topocoll {

/// Looks for an algorithm's cheapest parameters by changing one at a time, since all combinations are thousands.
class ParameterSearch {
 public:
  /// The parameters that `fixed` sets stay as they are. The others start from the `hint`, where it sets them.
  ParameterSearch(const Algorithm& algorithm, const Scenario& fixed, const UsualValues& usual, const Pricing& pricing,
                  const Parameters& hint = {});

  /// Tries each value of each parameter once, unless all are known to be at their best.
  void sweep();
  bool has_swept() const { return settled_ > 0; }

  const Algorithm& algorithm() const { return *algorithm_; }
  const Parameters& parameters() const { return best_; }
  bool is_admitted() const { return admitted_; }
  double seconds() const { return seconds_; }

 private:
  template <class Iterator>
  void walk(Parameter parameter, Iterator value, Iterator end);
  double try_value(Parameter parameter, int value);
  Scenario with(const Parameters& parameters) const { return {*placement_, call_, parameters}; }
  bool admits(const Parameters& parameters) const {
    return !algorithm_->admits || algorithm_->admits(with(parameters));
  }

  const Algorithm* algorithm_;
  const UsualValues* usual_;
  const Pricing* pricing_;
  const Placement* placement_;
  Call call_;
  Parameters fixed_;
  Parameters best_;
  bool admitted_ = false;
  double seconds_ = 0;
  std::size_t settled_ = 0;  // parameters in a row that are at their best for the others
};

}  // namespace topocoll
