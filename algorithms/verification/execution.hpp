#pragma once

#include "algorithms/verification/flaw.hpp"

namespace topocoll {

/// An order in which all steps of all ranks can run, under the strictest rules that an executor may follow: a step
/// starts when its prerequisites and the earlier messages of its channel have finished, and a send finishes together
/// with all its arrivals. Each rank also finishes one round before it starts the next, as the builder demands.
class Execution {
 public:
  /// Throws a Flaw if the messages do not pair up, or if there is no such order. The steps must be well formed.
  explicit Execution(Schedules schedules);

  Schedules schedules() const { return schedules_; }
  /// Local steps and sends. Arrivals happen with their send.
  std::span<const StepId> order() const { return order_; }
  /// The other ends of a step's messages.
  std::span<const StepId> partners_of(StepId id) const;

  /// Numbers the steps of all ranks from 0.
  int number_of(StepId id) const { return first_numbers_[id.rank] + id.index; }
  int step_count() const { return first_numbers_.back(); }

 private:
  Schedules schedules_;
  std::vector<int> first_numbers_{0};
  std::vector<std::vector<StepId>> partners_;  // for each rank, parallel to Schedule::peers
  std::vector<StepId> order_;
};

}  // namespace topocoll
