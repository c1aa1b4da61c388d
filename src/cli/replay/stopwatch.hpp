#pragma once

#include <functional>

#include "cli/bench/clock.hpp"

namespace topocoll::cli {

/// Times what all ranks of the world begin at one instant, until the last has done. All is collective.
class Stopwatch {
 public:
  struct Lap {
    double began;  ///< by MPI_Wtime
    double seconds;
  };

  Stopwatch();
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch();

  Lap time(const std::function<void()>& work);
  /// After one run to warm up, the median time of as many as fit in `seconds`. A simulation needs only one.
  double typical(const std::function<void()>& work, double seconds);

  const bench::JobClock& clock() const { return clock_; }

 private:
  bench::JobClock clock_;
  [[maybe_unused]] double synchronised_at_ = 0;
  [[maybe_unused]] void* simulators_barrier_ = nullptr;
};

}  // namespace topocoll::cli
