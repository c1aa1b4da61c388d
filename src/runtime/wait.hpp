#pragma once

#include <cstdint>

#include <mpi.h>

#include "transport/progress.hpp"

namespace topocoll {

struct WaitPolicy {
  MPI_Comm private_comm;
  bool crowded;             ///< the host has more ranks than cores
  double watchdog_seconds;  ///< 0 is off
};

/// What a rank does while it has nothing to do.
class Idler {
 public:
  explicit Idler(const WaitPolicy& policy) : policy_(policy) {}

  void note_progress() { idle_polls_ = 0; }
  /// True whenever the watchdog's time has passed once more.
  bool idle();
  double seconds_idle() const { return PMPI_Wtime() - idle_since_; }

 private:
  const WaitPolicy& policy_;
  std::uint64_t idle_polls_ = 0;
  double idle_since_ = 0;
  double next_alarm_ = 0;
};

/// The one way in which we block. `complain` is told for how many seconds nothing has moved.
template <class Poll, class Complain>
void wait_until_done(const WaitPolicy& policy, Poll poll, Complain complain) {
  Idler idler(policy);
  for (Progress progress = poll(); progress != Progress::done; progress = poll()) {
    if (progress == Progress::some)
      idler.note_progress();
    else if (idler.idle())
      complain(idler.seconds_idle());
  }
}

/// Collective over the ranks that really share a host.
bool is_crowded(MPI_Comm node);

}  // namespace topocoll
