#include "runtime/point_to_point/link.hpp"

#include <algorithm>
#include <stdexcept>

#include "transport/simulation.hpp"

namespace topocoll {
namespace {

bool is_nearby(const Transfer& transfer) { return transfer.neighbour >= 0; }

void conclude_remote(Transfer& transfer, int result, const MPI_Status& status) {
  transfer.is_done = true;
  if (simulated && result == MPI_SUCCESS) result = status.MPI_ERROR;
  transfer.error = result;
  if (result != MPI_SUCCESS) PMPI_Error_class(result, &transfer.error);
  if (transfer.sends || result != MPI_SUCCESS) return;
  int bytes = 0;
  PMPI_Get_count(&status, MPI_BYTE, &bytes);
  if (static_cast<std::size_t>(bytes) < transfer.bytes) transfer.error = MPI_ERR_COUNT;
}

}  // namespace

Link::Link(Carrier carrier, std::span<const int> addresses, int rank, const std::vector<int>& contexts)
    : carrier_(carrier),
      addresses_(addresses),
      rank_(rank),
      own_context_(contexts[rank]),
      contexts_(contexts),
      mutex_(carrier.threaded),
      simulated_counts_(simulated ? 2 * addresses.size() : 0) {}

int Link::neighbour_at(int rank) const {
  return carrier_.shared_memory && rank != rank_ ? carrier_.shared_memory->address_of(addresses_[rank]).value_or(-1)
                                                 : -1;
}

void Link::require_order() const {
  if (has_withdrawn_)
    throw std::logic_error("a receive on this communicator was given up, so its later messages could be mismatched");
}

void Link::finish_remote(Transfer& transfer) {
  require_order();
  const int bytes = static_cast<int>(transfer.bytes);
  const int peer = addresses_[transfer.rank];
  const int tag = tag_for(transfer);
  MPI_Status status{};
  const int result = transfer.sends ? PMPI_Send(transfer.data, bytes, MPI_BYTE, peer, tag, carrier_.comm)
                                    : PMPI_Recv(transfer.data, bytes, MPI_BYTE, peer, tag, carrier_.comm, &status);
  conclude_remote(transfer, result, status);
}

void Link::post(std::span<Transfer> transfers) {
  require_order();
  for (Transfer& transfer : transfers) {
    transfer = {transfer.sends, transfer.rank, transfer.data, transfer.bytes};
    transfer.neighbour = neighbour_at(transfer.rank);
    if (is_nearby(transfer)) join_queue(transfer);
  }
  // Receives go first, since a peer's long message cannot start before its receive is posted.
  for (const bool sends : {false, true})
    for (Transfer& transfer : transfers)
      if (!is_nearby(transfer) && transfer.sends == sends) post_remote(transfer);
}

Transfer*& Link::newest_beside(const Transfer& transfer) {
  if (transfer.neighbour >= std::ssize(queues_)) queues_.resize(transfer.neighbour + 1);
  return transfer.sends ? queues_[transfer.neighbour].send : queues_[transfer.neighbour].receive;
}

void Link::join_queue(Transfer& transfer) {
  const std::scoped_lock lock(mutex_);
  transfer.earlier = std::exchange(newest_beside(transfer), &transfer);
  if (transfer.earlier) transfer.earlier->later = &transfer;
}

void Link::leave_queue(Transfer& transfer) {
  if (transfer.earlier) transfer.earlier->later = transfer.later;
  (transfer.later ? transfer.later->earlier : newest_beside(transfer)) = transfer.earlier;
  transfer.is_done = true;
}

void Link::post_remote(Transfer& transfer) {
  const int bytes = static_cast<int>(transfer.bytes);
  const int peer = addresses_[transfer.rank];
  const int tag = tag_for(transfer);
  transfer.error = transfer.sends
                       ? PMPI_Isend(transfer.data, bytes, MPI_BYTE, peer, tag, carrier_.comm, &transfer.request)
                       : PMPI_Irecv(transfer.data, bytes, MPI_BYTE, peer, tag, carrier_.comm, &transfer.request);
  transfer.is_done = transfer.error != MPI_SUCCESS;
}

int Link::tag_for(const Transfer& transfer) {
  const int context = transfer.sends ? contexts_.of(transfer.rank) : own_context_;
  if (!simulated) return context;
  // SimGrid lets a short message overtake a long one with the same tag. The first such block of tags is Messages'.
  constexpr int tags_of_context = 32768;
  int& count = simulated_counts_[2 * transfer.rank + (transfer.sends ? 1 : 0)];
  count = (count + 1) % tags_of_context;
  return context * tags_of_context + count;
}

bool Link::test_remote(Transfer& transfer, bool waits) {
  if (is_nearby(transfer) || transfer.is_done) return true;
  MPI_Status status{};
  int complete = 1;
  const int result = waits ? PMPI_Wait(&transfer.request, &status) : PMPI_Test(&transfer.request, &complete, &status);
  if (complete || result != MPI_SUCCESS) conclude_remote(transfer, result, status);
  return transfer.is_done;
}

Progress Link::advance_nearby(std::span<Transfer> transfers) {
  const auto is_deal = [](const Transfer& transfer) {
    return transfer.cursor.route == shm::Cursor::Route::deal && !transfer.is_done;
  };
  const std::scoped_lock lock(mutex_);
  Progress progress = sweep(transfers, transfers.size() == 1 ? shm::Load::idle : shm::Load::busy);
  if (transfers.size() > 1 && progress == Progress::none && std::ranges::any_of(transfers, is_deal)) {
    progress = sweep(transfers, shm::Load::only_shared_work);
    if (progress == Progress::none) progress = sweep(transfers, shm::Load::idle);
  }
  if (progress == Progress::done && carrier_.shared_memory) carrier_.shared_memory->prepare_next_call();
  return progress;
}

Progress Link::sweep(std::span<Transfer> transfers, shm::Load load) {
  const bool two_way = !std::ranges::all_of(transfers, &Transfer::sends);
  bool moved = false;
  bool is_over = true;
  for (Transfer& transfer : transfers) {
    if (!is_nearby(transfer) || transfer.is_done) continue;
    const Progress progress = transfer.earlier ? Progress::none : attempt(transfer, two_way, load);
    if (progress == Progress::done) leave_queue(transfer);
    moved |= progress != Progress::none;
    is_over &= progress == Progress::done;
  }
  if (is_over) return Progress::done;
  return moved ? Progress::some : Progress::none;
}

Progress Link::attempt(Transfer& transfer, bool two_way, shm::Load load) {
  shm::Cursor& cursor = transfer.cursor;
  if (transfer.sends) {
    const Peer peer{transfer.rank, transfer.neighbour};
    return carrier_.shared_memory->send({{&peer, 1}, &contexts_, transfer.data, transfer.bytes, nullptr, two_way},
                                        cursor, load);
  }
  const Progress progress = carrier_.shared_memory->receive(
      {transfer.neighbour, own_context_, {.target = transfer.data}, transfer.bytes}, cursor, load);
  if (progress == Progress::done && cursor.moved < transfer.bytes) transfer.error = MPI_ERR_COUNT;
  if (cursor.truncated) transfer.error = MPI_ERR_TRUNCATE;
  return progress;
}

bool Link::withdraw(Transfer& transfer) {
  if (transfer.sends) return false;
  if (is_nearby(transfer)) {
    const std::scoped_lock lock(mutex_);
    const shm::Cursor& cursor = transfer.cursor;
    if (transfer.is_done || cursor.moved > 0 || cursor.truncated || cursor.route > shm::Cursor::Route::pool)
      return false;
    leave_queue(transfer);
    return has_withdrawn_ = true;
  }
  if (transfer.is_done) return false;
  MPI_Status status{};
  int cancelled = 0;
  PMPI_Cancel(&transfer.request);
  PMPI_Wait(&transfer.request, &status);
  PMPI_Test_cancelled(&status, &cancelled);
  transfer.is_done = true;
  return cancelled != 0 && (has_withdrawn_ = true);
}

}  // namespace topocoll
