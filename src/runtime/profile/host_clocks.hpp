#pragma once

#include <vector>

#include "runtime/profile/ticks.hpp"

namespace topocoll {

/// Relates the ranks' clocks to that of rank 0, without holding a communicator. All is collective over the job.
class HostClocks {
 public:
  explicit HostClocks(MPI_Comm job);

  Instant now() const;

 private:
  MPI_Comm job_;
  int own_leader_ = 0;        ///< the first rank of this host, whose ranks share the kernel's clock
  std::vector<int> leaders_;  ///< of all hosts
};

}  // namespace topocoll
