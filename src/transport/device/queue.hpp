#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "transport/device/modules.hpp"

namespace topocoll::gpu {

/// A stream of our own on the current device. The host follows its progress by marks, and never blocks on it.
class Queue {
 public:
  using Mark = std::uint64_t;
  /// A mark that has always passed.
  static constexpr Mark start = 0;

  Queue() : driver_(driver()), stream_(driver_.make_stream()), junction_(driver_.make_event()) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  StreamHandle stream() const { return stream_; }

  /// Stands behind all the work so far.
  Mark mark();
  bool has_passed(Mark mark);
  /// Later work waits for all that the other queue holds now.
  void follow(const Queue& other);

 private:
  Driver& driver_;
  StreamHandle stream_;
  Event junction_;
  Mark passed_ = start;
  std::deque<Event> ahead_;  // of the marks after `passed_`
  std::vector<Event> spare_;
};

}  // namespace topocoll::gpu
