#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "transport/device/reduction.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's handles point to these
struct CUctx_st;
struct CUevent_st;
struct CUstream_st;
// NOLINTEND(readability-identifier-naming)

// All that topocoll asks of CUDA, NCCL and NVSHMEM. Each is a module with no logic of its own, loaded on demand.
// Failures throw std::runtime_error, and a lack of memory std::bad_alloc. Functions that give something back never
// throw.
namespace topocoll::gpu {

using Context = CUctx_st*;
using Event = CUevent_st*;
/// Null is CUDA's legacy default stream.
using StreamHandle = CUstream_st*;

using Uuid = std::array<char, 16>;
using PciAddress = std::array<char, 16>;  ///< as in "0000:3b:00.0", and ends with a zero
using IpcHandle = std::array<char, 64>;
/// What the first member of a group makes, and all need to join it.
using Invitation = std::array<char, 128>;

enum class Space : std::uint8_t { device, pinned };

/// CUDA shares memory in units of 2 MiB, so that anything less would show a peer the neighbouring allocations too.
constexpr std::size_t rounded_for_sharing(std::size_t bytes) {
  constexpr std::size_t unit = std::size_t{2} << 20;
  return (bytes + unit - 1) / unit * unit;
}

/// `count` runs of `bytes`, which start `pitch` apart in the target and in the source.
struct Rows {
  std::byte* target;
  const std::byte* source;
  std::size_t bytes;
  std::size_t count = 1;
  std::size_t pitch = 0;
};

/// Work that takes a stream only joins it, and happens later.
class Driver {
 public:
  virtual int device_count() = 0;
  /// Nothing for host memory. It never starts CUDA, so a program may still choose its devices afterwards.
  virtual std::optional<int> device_of(const void* address) = 0;
  virtual int current_device() = 0;
  /// Makes the device current in this thread, until `leave` is given the result.
  virtual Context enter(int device) = 0;
  virtual void leave(Context outer) = 0;
  virtual Uuid uuid_of(int device) = 0;
  virtual PciAddress pci_address_of(int device) = 0;

  virtual std::byte* allocate(Space space, std::size_t bytes) = 0;
  virtual void release(Space space, std::byte* allocation) = 0;
  /// Both give nothing where the system or the two devices do not allow it. A process cannot open its own memory.
  virtual std::optional<IpcHandle> share(std::byte* allocation) = 0;
  virtual std::byte* open(const IpcHandle& theirs) = 0;
  virtual void close(std::byte* opened) = 0;

  /// It never waits for the default stream.
  virtual StreamHandle make_stream() = 0;
  virtual void destroy(StreamHandle stream) = 0;
  virtual bool is_idle(StreamHandle stream) = 0;
  virtual bool is_capturing(StreamHandle stream) = 0;
  virtual void finish(StreamHandle stream) = 0;

  virtual Event make_event() = 0;
  virtual void destroy(Event event) = 0;
  virtual void record(Event event, StreamHandle stream) = 0;
  virtual bool has_happened(Event event) = 0;
  /// Later work on the stream waits for the event as it is recorded now.
  virtual void hold(StreamHandle stream, Event event) = 0;

  /// Between any two kinds of memory.
  virtual void copy(const Rows& rows, StreamHandle stream) = 0;
  /// The operands are in device, opened or pinned memory, and `has_kernel(reduction)` holds.
  virtual void reduce(Reduction reduction, const Operands& operands, StreamHandle stream) = 0;

 protected:
  ~Driver() = default;
};

/// One call of NCCL. A buffer is apart from the other, or just where NCCL's in-place form has it.
struct NcclCall {
  enum class Kind : std::uint8_t { send, receive, broadcast, allgather, reduce, allreduce, reduce_scatter };

  Kind kind;
  const std::byte* input;
  std::byte* output;
  std::size_t bytes;  ///< of the shorter buffer
  int peer = 0;       ///< or the root
  Reduction reduction{};
};

/// An NCCL communicator. Its members are on different devices.
class NcclTeam {
 public:
  virtual ~NcclTeam() = default;
  /// The calls proceed together.
  virtual void launch(std::span<const NcclCall> calls, StreamHandle stream) = 0;
  /// Throws if a call has failed since its launch.
  virtual void check() = 0;
};

/// NVSHMEM's memory, which has the same size on all ranks of the job. Addresses in this rank's part name the same
/// place in a peer's. Making and destroying it are collective.
class SymmetricMemory {
 public:
  virtual ~SymmetricMemory() = default;
  /// It starts as zero bytes.
  virtual std::byte* data() = 0;
  /// The peer's signal takes the value once the bytes are there. Both buffers are within this memory.
  virtual void put(const Rows& row, std::uint64_t* signal, std::uint64_t value, int peer, StreamHandle stream) = 0;
  virtual void set(std::uint64_t* signal, std::uint64_t value, int peer, StreamHandle stream) = 0;
  /// Holds the stream until this rank's signal has at least the value.
  virtual void await(std::uint64_t* signal, std::uint64_t value, StreamHandle stream) = 0;
};

/// `join` is collective, takes the current device, and does not keep MPI's messages moving.
class Nccl {
 public:
  virtual Invitation invite() = 0;
  virtual std::unique_ptr<NcclTeam> join(const Invitation& invitation, int rank, int ranks) = 0;

 protected:
  ~Nccl() = default;
};

class Nvshmem {
 public:
  virtual Invitation invite() = 0;
  virtual std::unique_ptr<SymmetricMemory> join(const Invitation& invitation, int rank, int ranks,
                                                std::size_t bytes) = 0;

 protected:
  ~Nvshmem() = default;
};

}  // namespace topocoll::gpu

// What the modules export.
extern "C" {
topocoll::gpu::Driver* topocoll_cuda_module();
topocoll::gpu::Nccl* topocoll_nccl_module();
topocoll::gpu::Nvshmem* topocoll_nvshmem_module();
}
