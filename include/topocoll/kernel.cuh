#pragma once

#include <cstdio>
#include <stdexcept>

#include <cuda/atomic>

#include "topocoll/window_protocol.hpp"

// For Fabric::nvshmem, define TOPOCOLL_NVSHMEM, compile with -rdc=true, and link nvshmem_device and nvshmem_host.
#ifdef TOPOCOLL_NVSHMEM
#include <nvshmem.h>
#include <nvshmemx.h>
#define TOPOCOLL_KERNEL_FABRICS with_nvshmem
#else
#define TOPOCOLL_KERNEL_FABRICS without_nvshmem
#endif

// Communication from inside kernels. Kernels that wait for each other must be running at the same time.
namespace topocoll::kernel {

/// The scopes: the threads that make a call together, with the same arguments.
struct Thread {
  __device__ unsigned index() const { return 0; }
  __device__ unsigned count() const { return 1; }
  __device__ void sync() const {}
};

struct Block {
  __device__ unsigned index() const { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __device__ unsigned count() const { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ void sync() const { __syncthreads(); }
};

/// It must have all its 32 threads.
struct Warp {
  __device__ unsigned index() const { return Block().index() % count(); }
  __device__ unsigned count() const { return 32; }
  __device__ void sync() const { __syncwarp(); }
};

inline namespace TOPOCOLL_KERNEL_FABRICS {

class Link {
 public:
  __device__ static void refuse(const char* why) {
    printf("topocoll: %s\n", why);
    __trap();
  }

  template <class Scope, class T>
  __device__ static void put(Scope scope, const detail::WindowView& view, T* target, const T* source, std::size_t count,
                             std::uint64_t* signal, std::uint64_t value, int peer) {
    if (view.start_of_rank) return Direct::put(scope, view, target, source, count, signal, value, peer);
#ifdef TOPOCOLL_NVSHMEM
    // NVSHMEM orders a signal after its own data alone.
    scope.sync();
    if (scope.index() == 0) nvshmem_fence();
    if (count > 0)
      put_bytes(scope, target, source, count * sizeof(T), signal, value, peer);
    else if (scope.index() == 0)
      nvshmemx_signal_op(signal, value, NVSHMEM_SIGNAL_SET, peer);
#else
    refuse(no_nvshmem);
#endif
  }

  template <class Scope>
  __device__ static void await(Scope scope, const detail::WindowView& view, std::uint64_t* signal,
                               std::uint64_t value) {
    if (view.start_of_rank) return Direct::await(scope, view, signal, value);
#ifdef TOPOCOLL_NVSHMEM
    if (scope.index() == 0) {
      nvshmem_signal_wait_until(signal, NVSHMEM_CMP_GE, value);
      cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_system);
    }
    scope.sync();
#else
    refuse(no_nvshmem);
#endif
  }

  template <class Scope>
  __device__ static void complete([[maybe_unused]] Scope scope, [[maybe_unused]] const detail::WindowView& view) {
#ifdef TOPOCOLL_NVSHMEM
    if (view.start_of_rank) return;
    scope.sync();
    if (scope.index() == 0) nvshmem_quiet();
#endif
  }

  static constexpr const char* no_nvshmem = "this code was compiled without TOPOCOLL_NVSHMEM";

 private:
  struct Atomics {
    using Signal = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>;
    __device__ static void store_release(std::uint64_t* signal, std::uint64_t value) {
      Signal(*signal).store(value, cuda::memory_order_release);
    }
    __device__ static std::uint64_t load_acquire(std::uint64_t* signal) {
      return Signal(*signal).load(cuda::memory_order_acquire);
    }
  };
  using Direct = detail::DirectLink<Atomics>;

#ifdef TOPOCOLL_NVSHMEM
  template <class Scope>
  __device__ static void put_bytes(Scope /*scope*/, void* target, const void* source, std::size_t bytes,
                                   std::uint64_t* signal, std::uint64_t value, int peer) {
    if constexpr (std::is_same_v<Scope, Block>) {
      nvshmemx_putmem_signal_block(target, source, bytes, signal, value, NVSHMEM_SIGNAL_SET, peer);
    } else if constexpr (std::is_same_v<Scope, Warp>) {
      nvshmemx_putmem_signal_warp(target, source, bytes, signal, value, NVSHMEM_SIGNAL_SET, peer);
    } else {
      static_assert(std::is_same_v<Scope, Thread>, "NVSHMEM has no such scope");
      nvshmem_putmem_signal(target, source, bytes, signal, value, NVSHMEM_SIGNAL_SET, peer);
    }
  }
#endif
};

/// What kernels take, by value: `put_signal`, `wait`, `barrier` and `allreduce`. See window_protocol.hpp.
using Handle = detail::WindowHandle<Link>;

/// Device memory of the same size on every rank, which the other ranks' kernels can write to.
class Window {
 public:
  /// Collective, on the current device. The data are undefined, and the signals start at 0. If the fabric cannot
  /// join the ranks, all throw std::runtime_error.
  Window(MPI_Comm comm, std::size_t bytes, int signals, Fabric fabric = Fabric::ipc)
      : fabric_(fabric), memory_(comm, bytes, signals, compiled_in(fabric)) {
#ifdef TOPOCOLL_NVSHMEM
    if (fabric_ == Fabric::nvshmem) nvshmem_init();  // it runs already; this tells the program's kernels of it
#endif
  }

  /// Collective, before MPI_Finalize. This rank's kernels on it must be over.
  ~Window() {
#ifdef TOPOCOLL_NVSHMEM
    if (fabric_ == Fabric::nvshmem) nvshmem_finalize();
#endif
  }

  Handle handle() const { return Handle(memory_.view()); }

 private:
  static Fabric compiled_in(Fabric fabric) {
#ifndef TOPOCOLL_NVSHMEM
    if (fabric == Fabric::nvshmem) throw std::runtime_error(Link::no_nvshmem);
#endif
    return fabric;
  }

  Fabric fabric_;
  detail::WindowMemory memory_;
};

}  // namespace TOPOCOLL_KERNEL_FABRICS
}  // namespace topocoll::kernel
