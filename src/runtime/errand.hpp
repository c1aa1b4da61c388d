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

}  // namespace topocoll
