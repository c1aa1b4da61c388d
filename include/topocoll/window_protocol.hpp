#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "topocoll/window.hpp"

#ifdef __CUDACC__
#define TOPOCOLL_DEVICE __device__
#define TOPOCOLL_ANYWHERE __host__ __device__
#else
#define TOPOCOLL_DEVICE
#define TOPOCOLL_ANYWHERE
#endif

// What kernels do on a window. It names nothing of CUDA's, so that host threads can play a kernel's.
//
// A Scope is the threads that make a call together, with the same arguments: it has `index()`, `count()` and `sync()`.
// A Link has `put`, `await` and `complete` like DirectLink, and `refuse`, which does not return.
namespace topocoll::detail {

template <class Scope, class T>
TOPOCOLL_DEVICE void copy_together(Scope scope, T* target, const T* source, std::size_t count) {
  for (std::size_t index = scope.index(); index < count; index += scope.count()) target[index] = source[index];
}

/// Reaches peers whose memory is mapped. `Atomics` has `store_release` and `load_acquire`, across the system.
template <class Atomics>
struct DirectLink {
  template <class T>
  TOPOCOLL_DEVICE static T* at(int peer, const WindowView& view, T* own) {
    return reinterpret_cast<T*>(view.start_of_rank[peer] + (reinterpret_cast<std::byte*>(own) - view.start));
  }

  /// The signal follows the data, and all that the scope did before.
  template <class Scope, class T>
  TOPOCOLL_DEVICE static void put(Scope scope, const WindowView& view, T* target, const T* source, std::size_t count,
                                  std::uint64_t* signal, std::uint64_t value, int peer) {
    scope.sync();
    copy_together(scope, at(peer, view, target), source, count);
    scope.sync();
    if (scope.index() == 0) Atomics::store_release(at(peer, view, signal), value);
  }

  template <class Scope>
  TOPOCOLL_DEVICE static void await(Scope scope, const WindowView& /*view*/, std::uint64_t* signal,
                                    std::uint64_t value) {
    if (scope.index() == 0)
      while (Atomics::load_acquire(signal) < value) continue;
    scope.sync();
  }

  /// Makes later signals to any peer follow the scope's earlier puts, as a release does anyway.
  template <class Scope>
  TOPOCOLL_DEVICE static void complete(Scope /*scope*/, const WindowView& /*view*/) {}
};

struct Sum {
  template <class T>
  TOPOCOLL_DEVICE T operator()(const T& left, const T& right) const {
    return left + right;
  }
};

/// A kernel's handle on a window; pass it by value. A call with a wrong rank, signal or address ends the kernel.
template <class Link>
class WindowHandle {
 public:
  explicit WindowHandle(const WindowView& view) : view_(view) {}

  TOPOCOLL_ANYWHERE int rank() const { return view_.rank; }
  TOPOCOLL_ANYWHERE int size() const { return view_.size; }
  /// This rank's part, in device memory and aligned to 256 bytes.
  template <class T>
  TOPOCOLL_ANYWHERE T* data() const {
    return reinterpret_cast<T*>(view_.data);
  }

  /// Copies `count` elements to the place in the peer's part that `target` has in ours, and then sets the peer's
  /// signal. Both ranges lie in the window. On return the source may be changed. Give each signal one writer, and
  /// rising values.
  template <class Scope, class T>
  TOPOCOLL_DEVICE void put_signal(Scope scope, T* target, const T* source, std::size_t count, int signal,
                                  std::uint64_t value, int peer) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (peer < 0 || peer >= view_.size) Link::refuse("put_signal: there is no such rank");
    if (!holds(target, count) || !holds(source, count)) Link::refuse("put_signal: a range is not within the window");
    Link::put(scope, view_, target, source, count, signal_at(signal), value, peer);
  }

  /// Returns once this rank's signal has at least the value. The data that came with it can then be read.
  template <class Scope>
  TOPOCOLL_DEVICE void wait(Scope scope, int signal, std::uint64_t value) const {
    Link::await(scope, view_, signal_at(signal), value);
  }

  /// Returns once every rank has entered it, and the puts that they made before with the same threads have arrived.
  /// On each rank, one scope at a time may be in this or in `allreduce`.
  template <class Scope>
  TOPOCOLL_DEVICE void barrier(Scope scope) const {
    Link::complete(scope, view_);
    exchange(scope, static_cast<const char*>(nullptr), 0);
  }

  /// `in` and `out` are any memory that all the scope's threads share, and may be the same. The operands keep the order
  /// of their ranks, so every rank gets the same bits.
  template <class Scope, class T, class Op = Sum>
  TOPOCOLL_DEVICE void allreduce(Scope scope, const T* in, T* out, std::size_t count, Op op = {}) const {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= WindowView::slot_bytes && alignof(T) <= 256);
    constexpr std::size_t per_round = WindowView::slot_bytes / sizeof(T);
    for (std::size_t done = 0; done < count; done += per_round) {
      const std::size_t length = count - done < per_round ? count - done : per_round;
      const std::uint64_t round = exchange(scope, in + done, length);
      for (std::size_t index = scope.index(); index < length; index += scope.count()) {
        T result = slot<T>(round, 0)[index];
        for (int peer = 1; peer < view_.size; ++peer) result = op(result, slot<T>(round, peer)[index]);
        out[done + index] = result;
      }
    }
    scope.sync();
  }

 private:
  template <class T>
  TOPOCOLL_DEVICE bool holds(const T* range, std::size_t count) const {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(range) - reinterpret_cast<std::uintptr_t>(view_.data);
    return offset <= view_.data_bytes && count <= (view_.data_bytes - offset) / sizeof(T);
  }

  TOPOCOLL_DEVICE std::uint64_t* signal_at(int signal) const {
    if (signal < 0 || signal >= view_.signal_count) Link::refuse("the window has no such signal");
    return view_.signals + signal;
  }

  TOPOCOLL_DEVICE std::size_t place_of(std::uint64_t round, int rank) const { return round % 2 * view_.size + rank; }

  template <class T>
  TOPOCOLL_DEVICE T* slot(std::uint64_t round, int rank) const {
    return reinterpret_cast<T*>(view_.slots + place_of(round, rank) * WindowView::slot_bytes);
  }

  /// One round, in which every rank gives all others its elements. Two sets of slots are enough: a peer starts the
  /// round after next only when it has our part of the next, which we send when we have done with this one.
  template <class Scope, class T>
  TOPOCOLL_DEVICE std::uint64_t exchange(Scope scope, const T* own, std::size_t count) const {
    scope.sync();
    const std::uint64_t round = *view_.rounds + 1;
    T* const mine = slot<T>(round, view_.rank);
    copy_together(scope, mine, own, count);
    scope.sync();
    if (scope.index() == 0) *view_.rounds = round;
    for (int distance = 1; distance < view_.size; ++distance)
      Link::put(scope, view_, mine, mine, count, view_.arrivals + place_of(round, view_.rank), round,
                (view_.rank + distance) % view_.size);
    for (int peer = 0; peer < view_.size; ++peer)
      if (peer != view_.rank) Link::await(scope, view_, view_.arrivals + place_of(round, peer), round);
    return round;
  }

  WindowView view_;
};

}  // namespace topocoll::detail
