#pragma once

#include <mutex>
#include <set>

#include "transport/host_mpi.hpp"

namespace topocoll {

/// The numbers by which this rank knows its communicators. They serve as tags, and the lowest free one comes first,
/// so that ranks with the same history pick the same.
class ContextNumbers {
 public:
  /// A tag that no message carries.
  static constexpr int unused = 0;

  explicit ContextNumbers(int largest) : largest_(largest) {}

  int take() {
    const std::scoped_lock lock(mutex_);
    if (!returned_.empty()) return returned_.extract(returned_.begin()).value();
    if (highest_ == largest_) throw MpiError{MPI_ERR_INTERN};
    return ++highest_;
  }

  void give_back(int number) {
    const std::scoped_lock lock(mutex_);
    returned_.insert(number);
  }

 private:
  std::mutex mutex_;
  int largest_;
  int highest_ = unused;
  std::set<int> returned_;
};

}  // namespace topocoll
