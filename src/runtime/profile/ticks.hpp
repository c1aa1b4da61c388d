#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "transport/simulation.hpp"

namespace topocoll {

/// Of the cheapest clock there is. A Timeline turns them into seconds.
using Ticks = std::int64_t;

inline Ticks read_ticks() {
  if (simulated) return static_cast<Ticks>(PMPI_Wtime() * 1e11);
#if defined(__x86_64__)
  return static_cast<Ticks>(__builtin_ia32_rdtsc());
#else
  return std::chrono::steady_clock::now().time_since_epoch().count();
#endif
}

/// One moment, on this rank's clock and on the job's.
struct Instant {
  Ticks ticks;
  double seconds;
};

/// The job's time between two known moments. A steady drift of the host's clock cancels out.
struct Timeline {
  Instant start;
  Instant end;

  double length_of(Ticks ticks) const {
    return static_cast<double>(ticks) * seconds() / static_cast<double>(std::max<Ticks>(end.ticks - start.ticks, 1));
  }
  double time_at(Ticks ticks) const { return start.seconds + length_of(ticks - start.ticks); }
  double seconds() const { return end.seconds - start.seconds; }
};

}  // namespace topocoll
