// The kernels' protocol on host threads. It needs the stand-in with its quirk `open`.
#include <atomic>
#include <barrier>
#include <random>
#include <stdexcept>
#include <thread>

#include <unistd.h>

#include "../window_exercise.hpp"
#include "gpu_case.hpp"

namespace cases {
namespace {

struct HostAtomics {
  static void store_release(std::uint64_t* signal, std::uint64_t value) {  // NOLINT(readability-non-const-parameter)
    std::atomic_ref(*signal).store(value, std::memory_order_release);
  }
  static std::uint64_t load_acquire(std::uint64_t* signal) {  // NOLINT(readability-non-const-parameter)
    std::this_thread::yield();
    return std::atomic_ref(*signal).load(std::memory_order_acquire);
  }
};

struct HostLink : topocoll::detail::DirectLink<HostAtomics> {
  static void refuse(const char* why) { throw std::invalid_argument(why); }
};

/// Its threads dawdle at random, so that a missing `sync` shows.
struct HostScope {
  unsigned index() const { return own; }
  unsigned count() const { return threads; }
  void sync() const {
    thread_local std::minstd_rand random(own * 100 + getpid());
    barrier->arrive_and_wait();
    if (random() % 8 == 0) sleep_for(1e-4);
  }

  unsigned own;
  unsigned threads;
  std::barrier<>* barrier;
};

template <class Error, class Action>
bool throws(Action action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

using topocoll::Fabric;
using topocoll::detail::WindowMemory;
using HostHandle = topocoll::detail::WindowHandle<HostLink>;

void window_protocol() {
  constexpr int steps = 12;
  const WindowMemory memory(MPI_COMM_WORLD, window_exercise::bytes, window_exercise::signals, Fabric::ipc);
  std::atomic<int> faults = 0;
  int first_step = 1;
  for (const unsigned count : {1, 3}) {
    std::barrier<> barrier(count);
    std::vector<std::jthread> threads;
    for (unsigned index = 0; index < count; ++index)
      threads.emplace_back([&, index, first_step] {
        faults += window_exercise::run(HostHandle(memory.view()), HostScope{index, count, &barrier}, first_step, steps);
      });
    first_step += steps;
  }
  require(faults == 0, "no wrong word");
}

void window_mistakes() {
  require(throws<std::runtime_error>([] { WindowMemory(MPI_COMM_WORLD, 64 + rank_in(), 1, Fabric::ipc); }),
          "no window of unequal parts");
  const WindowMemory symmetric(MPI_COMM_WORLD, 64, 1, Fabric::nvshmem);
  require(!symmetric.view().start_of_rank && symmetric.view().signals[0] == 0, "a fresh window on NVSHMEM");

  const WindowMemory memory(MPI_COMM_WORLD, 64, 1, Fabric::ipc);
  const HostHandle window(memory.view());
  std::barrier<> barrier(1);
  const HostScope alone{0, 1, &barrier};
  char* const data = window.data<char>();
  const auto is_refused = [&](char* target, std::size_t count, int signal, int peer) {
    return throws<std::invalid_argument>([&] { window.put_signal(alone, target, data, count, signal, 1, peer); });
  };
  require(is_refused(data + 1, 64, 0, 0) && is_refused(data - 1, 1, 0, 0), "no put outside the window");
  require(is_refused(data, 1, 1, 0) && is_refused(data, 1, 0, size_of()),
          "no put to a signal or rank that is not there");
}

/// Needs the quirk `half_ipc`.
void window_out_of_reach() {
  require(throws<std::runtime_error>([] { WindowMemory(MPI_COMM_WORLD, 64, 1, Fabric::ipc); }),
          "an error on all ranks");
}

const Registration window_cases{{"window_out_of_reach", window_out_of_reach},
                                {"window_protocol", window_protocol},
                                {"window_mistakes", window_mistakes}};

}  // namespace
}  // namespace cases
