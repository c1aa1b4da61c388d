#pragma once

#include "runtime/device/backends/joining.hpp"
#include "runtime/device/device_call.hpp"
#include "runtime/device/waiting.hpp"

namespace topocoll {

/// Messages by put-with-signal, wholly on a stream. In its symmetric memory a rank has a few slots for each sender.
/// A send waits only for its slot to have been emptied, and not for its own receive.
class Mailboxes {
 public:
  static constexpr int slots_per_peer = 4;

  static std::size_t slot_bytes_for(int ranks);
  static std::size_t bytes_for(int ranks);

  Mailboxes(gpu::SymmetricMemory& memory, std::size_t offset, int rank, int ranks);

  /// The longest message.
  std::size_t slot_bytes() const { return slot_bytes_; }
  void send(const DeviceMove& move, gpu::StreamHandle stream);
  /// With a reduction, the message is the right operand and the target the left.
  void receive(const DeviceMove& move, std::optional<gpu::Reduction> reduction, gpu::StreamHandle stream);

 private:
  /// Of the n-th message from or to a peer. Every slot has its own signals, so that none depends on the order in
  /// which the network delivers.
  static std::size_t index_of(int peer, std::uint64_t number) {
    return std::size_t{slots_per_peer} * peer + number % slots_per_peer;
  }

  gpu::SymmetricMemory& memory_;
  int rank_;
  std::size_t slot_bytes_;
  std::byte* outbox_;  // NVSHMEM can send only from its own memory
  std::byte* slots_;
  std::uint64_t* filled_;
  std::uint64_t* emptied_;
  std::vector<std::uint64_t> sent_;
  std::vector<std::uint64_t> received_;
};

/// Whole calls on NVSHMEM. They only join the stream. Every rank folds a reduction's operands in rank order.
class NvshmemBackend {
 public:
  /// Collective, as is its end. Throws Unavailable.
  explicit NvshmemBackend(MPI_Comm comm);

  void run(const DeviceCall& call);

  std::size_t longest_transfer() const { return transfers_.slot_bytes(); }
  /// A group's sends come first. Those that do not fit the slots together hold up the rest.
  void send(std::span<const DeviceMove> sends, gpu::StreamHandle stream);
  void receive(std::span<const DeviceMove> receives, gpu::StreamHandle stream);
  void await_last_use() { succession_.await_last_use(); }

 private:
  std::unique_ptr<gpu::SymmetricMemory> memory_;
  Mailboxes collectives_;
  Mailboxes transfers_;
  Succession succession_;
};

}  // namespace topocoll
