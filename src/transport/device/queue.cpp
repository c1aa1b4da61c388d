#include "transport/device/queue.hpp"

namespace topocoll::gpu {

Queue::~Queue() {
  for (Event event : ahead_) driver_.destroy(event);
  for (Event event : spare_) driver_.destroy(event);
  driver_.destroy(junction_);
  driver_.destroy(stream_);
}

Queue::Mark Queue::mark() {
  if (spare_.empty()) spare_.push_back(driver_.make_event());
  driver_.record(spare_.back(), stream_);
  ahead_.push_back(spare_.back());
  spare_.pop_back();
  return passed_ + ahead_.size();
}

bool Queue::has_passed(Mark mark) {
  for (; passed_ < mark && driver_.has_happened(ahead_.front()); ++passed_) {
    spare_.push_back(ahead_.front());
    ahead_.pop_front();
  }
  return passed_ >= mark;
}

void Queue::follow(const Queue& other) {
  driver_.record(junction_, other.stream_);
  driver_.hold(stream_, junction_);
}

}  // namespace topocoll::gpu
