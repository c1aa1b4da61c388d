#pragma once

#include <atomic>

#include "transport/progress.hpp"

namespace topocoll {

/// Work that Background advances while the program does other things. It must stay in place while it is under way.
class Errand {
 public:
  virtual Progress advance() noexcept = 0;
  bool is_under_way() const { return under_way_.load(std::memory_order_acquire); }

 protected:
  ~Errand() = default;

 private:
  friend class Background;
  std::atomic<bool> under_way_ = false;
};

/// One turn of an errand. A program that tests only now and then should still get through a long message.
template <class Poll>
Progress poll_while_moving(Poll poll) {
  constexpr int most_polls = 64;
  Progress progress = poll();
  const Progress first = progress;
  for (int polls = 1; progress == Progress::some && polls < most_polls; ++polls) progress = poll();
  return progress == Progress::done ? progress : first;
}

}  // namespace topocoll
