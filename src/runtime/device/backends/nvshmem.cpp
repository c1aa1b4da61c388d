#include "runtime/device/backends/nvshmem.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "transport/device/modules.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {

std::size_t Mailboxes::slot_bytes_for(int ranks) {
  constexpr std::size_t budget = std::size_t{32} << 20;
  return std::clamp<std::size_t>(std::bit_floor(budget / slots_per_peer / ranks), 4096, std::size_t{1} << 20);
}

std::size_t Mailboxes::bytes_for(int ranks) {
  constexpr std::size_t room_for_signals = 64;  // of one slot, so that whatever follows is aligned
  const std::size_t slots = std::size_t{slots_per_peer} * ranks;
  return (slots + 1) * slot_bytes_for(ranks) + slots * room_for_signals;
}

Mailboxes::Mailboxes(gpu::SymmetricMemory& memory, std::size_t offset, int rank, int ranks)
    : memory_(memory),
      rank_(rank),
      slot_bytes_(slot_bytes_for(ranks)),
      outbox_(memory.data() + offset),
      slots_(outbox_ + slot_bytes_),
      filled_(reinterpret_cast<std::uint64_t*>(slots_ + index_of(ranks, 0) * slot_bytes_)),
      emptied_(filled_ + index_of(ranks, 0)),
      sent_(ranks),
      received_(ranks) {}

void Mailboxes::send(const DeviceMove& move, gpu::StreamHandle stream) {
  const std::uint64_t number = ++sent_[move.peer];
  const std::size_t slot = index_of(rank_, number);
  if (number > slots_per_peer) memory_.await(emptied_ + index_of(move.peer, number), number - slots_per_peer, stream);
  if (move.bytes == 0) return memory_.set(filled_ + slot, number, move.peer, stream);
  gpu::driver().copy({outbox_, move.data, move.bytes}, stream);
  memory_.put({slots_ + slot * slot_bytes_, outbox_, move.bytes}, filled_ + slot, number, move.peer, stream);
}

void Mailboxes::receive(const DeviceMove& move, std::optional<gpu::Reduction> reduction, gpu::StreamHandle stream) {
  const std::uint64_t number = ++received_[move.peer];
  const std::size_t slot = index_of(move.peer, number);
  const std::byte* const arrived = slots_ + slot * slot_bytes_;
  memory_.await(filled_ + slot, number, stream);
  if (move.bytes > 0 && reduction)
    gpu::driver().reduce(*reduction, {move.data, move.data, arrived, move.bytes}, stream);
  else if (move.bytes > 0)
    gpu::driver().copy({move.data, arrived, move.bytes}, stream);
  memory_.set(emptied_ + index_of(rank_, number), number, move.peer, stream);
}

NvshmemBackend::NvshmemBackend(MPI_Comm comm)
    : memory_(join_nvshmem(comm, 2 * Mailboxes::bytes_for(size_of(comm)))),
      collectives_(*memory_, 0, rank_in(comm), size_of(comm)),
      transfers_(*memory_, Mailboxes::bytes_for(size_of(comm)), rank_in(comm), size_of(comm)) {}

/// In each round a rank sends one piece of every message, its own too, before it receives any. So a call in place
/// overwrites only what has left.
void NvshmemBackend::run(const DeviceCall& call) {
  const DirectMoves moves(call);
  const bool is_barrier = call.arguments.collective == Collective::barrier;
  const bool folds = reduces(call.arguments.collective);
  const std::size_t piece_bytes = collectives_.slot_bytes();
  succession_.begin_use(call.stream);
  bool has_more = true;
  for (std::size_t offset = 0; std::exchange(has_more, false); offset += piece_bytes) {
    const auto next_piece = [&](const DeviceMove& move) -> std::optional<DeviceMove> {
      if (offset >= move.bytes) return is_barrier ? std::optional(move) : std::nullopt;
      has_more |= move.bytes - offset > piece_bytes;
      return DeviceMove{move.peer, move.data + offset, std::min(piece_bytes, move.bytes - offset)};
    };
    for (const DeviceMove& move : moves.sends)
      if (const std::optional<DeviceMove> piece = next_piece(move)) collectives_.send(*piece, call.stream);
    for (const DeviceMove& move : moves.receives)
      if (const std::optional<DeviceMove> piece = next_piece(move))
        collectives_.receive(*piece, folds && move.peer > 0 ? std::optional(call.reduction()) : std::nullopt,
                             call.stream);
  }
  succession_.end_use(call.stream);
}

void NvshmemBackend::send(std::span<const DeviceMove> sends, gpu::StreamHandle stream) {
  succession_.begin_use(stream);
  for (const DeviceMove& move : sends) transfers_.send(move, stream);
  succession_.end_use(stream);
}

void NvshmemBackend::receive(std::span<const DeviceMove> receives, gpu::StreamHandle stream) {
  succession_.begin_use(stream);
  for (const DeviceMove& move : receives) transfers_.receive(move, std::nullopt, stream);
  succession_.end_use(stream);
}

}  // namespace topocoll
