#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <random>
#include <thread>

#include <sys/prctl.h>

#include "stand_in.hpp"

using StandInClock = std::chrono::steady_clock;

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  struct Work {
    StandInClock::time_point due;
    std::function<bool()> attempt;
  };

  int device;
  std::deque<Work> queue{};
};

namespace stand_in {
namespace {

/// One thread runs all streams. Every piece of work starts late by its own delay, so streams overtake each other.
class Streams {
 public:
  Streams() {
    for (int device = 0; device < device_count; ++device) all_.push_back({device});
    std::thread([this] { run(); }).detach();
  }

  StreamHandle make() {
    const std::scoped_lock lock(mutex_);
    return &all_.emplace_back(CUstream_st{current_device()});
  }

  void enqueue(StreamHandle stream, std::function<bool()> work) {
    const std::scoped_lock lock(mutex_);
    const std::chrono::microseconds delay(random_() % 16 == 0 ? 400 : random_() % 40);
    find(stream).queue.push_back({StandInClock::now() + delay, std::move(work)});
    ++waiting_;
    wake_.notify_one();
  }

  bool is_idle(StreamHandle stream) {
    const std::scoped_lock lock(mutex_);
    return find(stream).queue.empty();
  }

 private:
  CUstream_st& find(StreamHandle stream) { return stream ? *stream : *std::next(all_.begin(), current_device()); }

  [[noreturn]] void run() {
    prctl(PR_SET_TIMERSLACK, 1);
    std::unique_lock lock(mutex_);
    while (true) {
      wake_.wait(lock, [&] { return waiting_ > 0; });
      for (CUstream_st& stream : all_) {
        current_device() = stream.device;
        for (;
             !stream.queue.empty() && stream.queue.front().due <= StandInClock::now() && stream.queue.front().attempt();
             --waiting_)
          stream.queue.pop_front();
      }
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::microseconds(30));
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<CUstream_st> all_;  // each device's default stream comes first
  std::size_t waiting_ = 0;
  std::minstd_rand random_;
};

Streams& streams() {
  static auto& all = *new Streams;
  return all;
}

}  // namespace

void enqueue(StreamHandle stream, std::function<bool()> work) { streams().enqueue(stream, std::move(work)); }
StreamHandle make_stream() { return streams().make(); }
bool is_idle(StreamHandle stream) { return streams().is_idle(stream); }

void require_current(StreamHandle stream) {
  require(!stream || stream->device == current_device(), "a stream of the current device");
}

}  // namespace stand_in
