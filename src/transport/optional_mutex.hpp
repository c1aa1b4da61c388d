#pragma once

#include <mutex>

namespace topocoll {

/// Locks only in programs that may call MPI from several threads at once.
template <class Mutex = std::mutex>
class OptionalMutex {
 public:
  explicit OptionalMutex(bool threaded) : threaded_(threaded) {}

  void lock() {
    if (threaded_) mutex_.lock();
  }
  bool try_lock() { return !threaded_ || mutex_.try_lock(); }
  void unlock() {
    if (threaded_) mutex_.unlock();
  }

 private:
  bool threaded_;
  Mutex mutex_;
};

}  // namespace topocoll
