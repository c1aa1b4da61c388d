#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <mpi.h>

// The host's side of communication from inside kernels. Programs use it through topocoll/kernel.cuh.
namespace topocoll {

enum class Fabric {
  ipc,      ///< loads and stores, between the GPUs of one host
  nvshmem,  ///< anywhere, among all ranks of the job
};

namespace detail {

/// A rank's part of a window. Every rank's has the same layout, and all pointers are to device memory.
struct WindowView {
  /// An allreduce moves this much in one round.
  static constexpr std::size_t slot_bytes = 4096;

  int rank;
  int size;
  int signal_count;
  std::size_t data_bytes;
  std::byte* start;
  std::byte* const* start_of_rank;  ///< null on NVSHMEM
  std::uint64_t* rounds;            ///< of barriers and allreduces so far
  std::uint64_t* arrivals;          ///< for even and odd rounds, of each rank
  std::uint64_t* signals;
  std::byte* slots;  ///< like `arrivals`
  std::byte* data;
};

/// Owns the memory. Making and destroying it are collective, and failures throw std::runtime_error on all ranks.
class WindowMemory {
 public:
  WindowMemory(MPI_Comm comm, std::size_t bytes, int signals, Fabric fabric);
  WindowMemory(const WindowMemory&) = delete;
  WindowMemory& operator=(const WindowMemory&) = delete;
  ~WindowMemory();

  const WindowView& view() const { return view_; }

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
  WindowView view_{};
};

}  // namespace detail
}  // namespace topocoll
