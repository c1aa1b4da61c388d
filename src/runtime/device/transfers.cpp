#include "runtime/device/transfers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/device/device_service.hpp"
#include "transport/messages.hpp"

namespace topocoll {
namespace {

/// Keeps the order of both parts.
template <class Condition>
std::vector<DeviceMove> extract_moves(std::vector<DeviceMove>& moves, Condition condition) {
  std::vector<DeviceMove> extracted;
  std::ranges::copy_if(moves, std::back_inserter(extracted), condition);
  std::erase_if(moves, condition);
  return extracted;
}

/// Whether all go one way, with one peer. They can then wait for slots without holding up anything else.
bool is_one_flow(const std::vector<DeviceMove>& sends, const std::vector<DeviceMove>& receives) {
  const std::vector<DeviceMove>& moves = sends.empty() ? receives : sends;
  return (sends.empty() || receives.empty()) &&
         std::ranges::adjacent_find(moves, std::not_equal_to{}, &DeviceMove::peer) == moves.end();
}

void require_enough_slots(const std::vector<DeviceMove>& moves) {
  for (const DeviceMove& move : moves)
    if (std::ranges::count(moves, move.peer, &DeviceMove::peer) > Mailboxes::slots_per_peer)
      throw Refusal{MPI_ERR_UNSUPPORTED_OPERATION,
                    fmt::format("on NVSHMEM a group can have at most {} messages each way with one rank",
                                Mailboxes::slots_per_peer)};
}

/// Stands in on the device, or in pinned memory, for the data of a message that a back end cannot reach.
struct StandIn {
  DeviceMove original;
  gpu::Stock::Block block;
};

std::vector<StandIn> stand_in_for(std::vector<DeviceMove>& moves, int device, gpu::Space space) {
  std::vector<StandIn> stand_ins;
  for (DeviceMove& move : moves) {
    const Residence residence = residence_of(move.data);
    if (move.bytes == 0 || (space == gpu::Space::device ? residence == device : !residence)) continue;
    stand_ins.push_back({move, gpu::Stock::of(device).take(space, move.bytes)});
    move.data = stand_ins.back().block.get();
  }
  return stand_ins;
}

/// Calls `carry` once all messages are in that space. Unless they were already, it also waits for the stream.
template <class Carry>
void carry_in(gpu::Space space, std::vector<DeviceMove>& sends, std::vector<DeviceMove>& receives, DeviceTeam& team,
              gpu::StreamHandle stream, Carry carry) {
  const std::vector<StandIn> leaving = stand_in_for(sends, team.device(), space);
  const std::vector<StandIn> arriving = stand_in_for(receives, team.device(), space);
  if (leaving.empty() && arriving.empty()) return carry();
  team.await(stream);
  for (const auto& [move, block] : leaving) gpu::driver().copy({block.get(), move.data, move.bytes}, stream);
  carry();
  team.await(stream);
  for (const auto& [move, block] : arriving) gpu::driver().copy({move.data, block.get(), move.bytes}, stream);
  team.await(stream);
}

std::vector<DeviceMove> cut_for_mpi(const std::vector<DeviceMove>& moves) {
  std::vector<DeviceMove> parts;
  for (const auto& [peer, data, bytes] : moves)
    for (std::size_t at = 0; at == 0 || at < bytes; at += Messages::largest)
      parts.push_back({peer, data + at, std::min(bytes - at, Messages::largest)});
  return parts;
}

/// Their tickets are their peers.
void await_messages(Messages& messages) {
  int error = MPI_SUCCESS;
  await_device(
      [&] {
        if (messages.under_way().empty()) return Progress::done;
        return messages.collect(false, error).empty() ? Progress::none : Progress::some;
      },
      [&] { return fmt::format("rank {}", messages.under_way().front()); });
  check(error);
}

}  // namespace

TransferGroup::TransferGroup(std::span<const StreamTransfer> transfers, MPI_Comm comm, gpu::StreamHandle stream)
    : stream_(stream) {
  const int ranks = size_of(comm);
  for (const auto& [direction, peer, data, bytes] : transfers) {
    if (peer == MPI_PROC_NULL) continue;
    if (peer < 0 || peer >= ranks)
      throw Refusal{MPI_ERR_RANK, fmt::format("there is no rank {} among {}", peer, ranks)};
    (direction == StreamTransfer::Direction::send ? sends_ : receives_)
        .push_back({peer, static_cast<std::byte*>(data), bytes});
  }
  copy_own_messages(rank_in(comm));
}

void TransferGroup::copy_own_messages(int rank) {
  const auto is_own = [&](const DeviceMove& move) { return move.peer == rank; };
  const std::vector<DeviceMove> sent = extract_moves(sends_, is_own);
  const std::vector<DeviceMove> received = extract_moves(receives_, is_own);
  if (!std::ranges::equal(sent, received, {}, &DeviceMove::bytes, &DeviceMove::bytes))
    throw Refusal{MPI_ERR_ARG, "on a stream, a rank's send to itself needs a receive of its size in the same group"};
  for (std::size_t index = 0; index < sent.size(); ++index)
    if (sent[index].bytes > 0) gpu::driver().copy({received[index].data, sent[index].data, sent[index].bytes}, stream_);
}

void TransferGroup::run_on(gpu::Channels& channels) {
  if (sends_.empty() && receives_.empty()) return;
  await_stream(stream_);
  for (const DeviceMove& move : receives_) channels.receive({move.peer, move.data, move.bytes, 0});
  for (const DeviceMove& move : sends_) channels.send({move.peer, move.data, move.bytes, 0});
  drain(channels);
}

void TransferGroup::run_on(DeviceTeam& team, Backends asked) {
  const bool uses_nvshmem = asked.has(Backend::nvshmem) && team.nvshmem;
  const auto fits_nvshmem = [&](const DeviceMove& move) {
    return uses_nvshmem && move.bytes <= team.nvshmem->longest_transfer();
  };
  const std::vector<DeviceMove> short_sends = extract_moves(sends_, fits_nvshmem);
  const std::vector<DeviceMove> short_receives = extract_moves(receives_, fits_nvshmem);
  if (!sends_.empty() || !receives_.empty() || !is_one_flow(short_sends, short_receives)) {
    require_enough_slots(short_sends);
    require_enough_slots(short_receives);
  }
  if (!short_sends.empty()) team.nvshmem->send(short_sends, stream_);

  if (asked.has(Backend::nccl) && team.nccl)
    run_on_nccl(team);
  else if (asked.has(Backend::mpi) && !asked.has(Backend::schedules))
    run_on_host_mpi(team);
  else
    run_on(team.schedules->transfers());

  if (!short_receives.empty()) team.nvshmem->receive(short_receives, stream_);
}

void TransferGroup::run_on_nccl(DeviceTeam& team) {
  carry_in(gpu::Space::device, sends_, receives_, team, stream_,
           [&] { team.nccl->transfer(sends_, receives_, stream_); });
}

void TransferGroup::run_on_host_mpi(DeviceTeam& team) {
  const auto carry = [&] {
    team.await(stream_);
    Messages messages(team.comm());
    for (const DeviceMove& part : cut_for_mpi(receives_))
      messages.receive(part.data, part.bytes, part.peer, 0, part.peer);
    for (const DeviceMove& part : cut_for_mpi(sends_)) messages.send(part.data, part.bytes, part.peer, 0, part.peer);
    await_messages(messages);
  };
  team.mpi_reads_devices() ? carry() : carry_in(gpu::Space::pinned, sends_, receives_, team, stream_, carry);
}

}  // namespace topocoll
