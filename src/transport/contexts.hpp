#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace topocoll {

/// The number by which each member knows a communicator. A message carries its receiver's number, as tag or label.
/// Since every rank picks its own, they agree in one exchange, whatever other threads are setting up meanwhile.
class Contexts {
 public:
  Contexts() = default;
  explicit Contexts(const std::vector<int>& by_rank) : common_(by_rank.front()) {
    if (std::ranges::adjacent_find(by_rank, std::not_equal_to{}) != by_rank.end()) by_rank_ = by_rank;
  }

  int of(int rank) const { return by_rank_.empty() ? common_ : by_rank_[rank]; }

 private:
  int common_ = 0;
  std::vector<int> by_rank_;
};

struct Peer {
  int rank;     ///< in the communicator
  int address;  ///< for the transport: among the ranks of the host, or of the job
};

}  // namespace topocoll
