#include "transport/device/channels.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "transport/exchange.hpp"

namespace topocoll::gpu {
namespace {

constexpr std::size_t pieces_in_flight = 4;
/// Beyond this a channel gets one piece at a time. It always gets that, or it could wait for another channel for ever.
constexpr std::size_t bytes_in_flight = std::size_t{64} << 20;

/// Long enough to hide the launch of its copy, which is quicker within a node.
std::size_t piece_bytes(Route route) { return route == Route::ipc ? std::size_t{8} << 20 : std::size_t{1} << 20; }

bool has_finished(MPI_Request& request) {
  int finished = 0;
  check(PMPI_Test(&request, &finished, MPI_STATUS_IGNORE));
  return finished != 0;
}

/// The bytes that came, once they have.
std::optional<std::size_t> test_arrival(MPI_Request& request, int& error) {
  int count = 0;
  MPI_Status status{};
  if (const int result = PMPI_Test(&request, &count, &status); result != MPI_SUCCESS) {
    if (error == MPI_SUCCESS) error = result;
    return 0;
  }
  if (count == 0) return std::nullopt;
  PMPI_Get_count(&status, MPI_BYTE, &count);
  return count;
}

}  // namespace

Channels::Routes Channels::find_routes(MPI_Comm comm, Stock& stock, int host_number, Route otherwise) {
  struct Sample {
    std::optional<Whereabouts> whereabouts;
    int host;
  };
  const std::vector<Sample> samples =
      allgather_values(Sample{stock.whereabouts_of(stock.take(Space::device, 0).get()), host_number}, comm);
  Routes routes(size_of(comm), otherwise);
  for (int peer = 0; peer < std::ssize(samples); ++peer) {
    const Sample& sample = samples[peer];
    if (sample.host == host_number && peer != rank_in(comm) && sample.whereabouts && stock.open(*sample.whereabouts))
      routes.from[peer] = Route::ipc;
  }
  check(host().Alltoall(routes.from.data(), 1, MPI_BYTE, routes.to.data(), 1, MPI_BYTE, comm));
  return routes;
}

bool Channels::advance(std::vector<int>& tickets, int& error) {
  bool moved = false;
  for (auto& [peer, channel] : inbound_) moved |= advance_receives(channel, routes_.from[peer], tickets, error);
  for (auto& [peer, channel] : outbound_) moved |= advance_sends(channel, routes_.to[peer], tickets);
  for (auto* const channels : {&inbound_, &outbound_})
    std::erase_if(*channels,
                  [](const auto& entry) { return entry.second.messages.empty() && entry.second.pieces.empty(); });
  return moved;
}

bool Channels::advance_sends(Channel& channel, Route route, std::vector<int>& tickets) {
  Queue& queue = route == Route::staged ? to_host_ : queue_;
  bool moved = false;
  for (; Piece* const piece = next_piece(channel, route); moved = true) {
    take_block(*piece, route);
    if (piece->part.bytes == 0) continue;
    if (&queue != &queue_) queue.follow(queue_);
    driver().copy({piece->in_block, piece->part.data, piece->part.bytes}, queue.stream());
    piece->mark = queue.mark();
  }
  for (; channel.handed_on < channel.pieces.size(); ++channel.handed_on, moved = true) {
    Piece& piece = channel.pieces[channel.handed_on];
    if (!queue.has_passed(piece.mark)) break;
    dispatch(piece, route);
    if (piece.is_last) tickets.push_back(piece.part.ticket);
  }
  for (; channel.handed_on > 0; moved = true) {
    if (!has_finished(channel.pieces.front().transfer) || !has_finished(channel.pieces.front().answer)) break;
    retire_piece(channel);
  }
  return moved;
}

void Channels::dispatch(Piece& piece, Route route) {
  const Message& part = piece.part;
  if (route != Route::ipc)
    return check(PMPI_Isend(piece.in_block, static_cast<int>(part.bytes), MPI_BYTE, part.peer, piece_tag_, comm_,
                            &piece.transfer));
  const std::optional<Whereabouts> whereabouts = stock_.whereabouts_of(piece.in_block);
  if (!whereabouts) throw std::runtime_error("CUDA no longer shares this rank's memory");
  piece.notice = {*whereabouts, part.bytes};
  check(PMPI_Irecv(nullptr, 0, MPI_BYTE, part.peer, answer_tag_, comm_, &piece.answer));
  check(PMPI_Isend(&piece.notice, sizeof(Notice), MPI_BYTE, part.peer, piece_tag_, comm_, &piece.transfer));
}

bool Channels::advance_receives(Channel& channel, Route route, std::vector<int>& tickets, int& error) {
  const bool by_ipc = route == Route::ipc;
  bool moved = false;
  for (; Piece* const piece = next_piece(channel, route); moved = true) expect(*piece, route);
  for (; channel.handed_on < channel.pieces.size(); ++channel.handed_on, moved = true) {
    Piece& piece = channel.pieces[channel.handed_on];
    const std::optional<std::size_t> arrived = test_arrival(piece.transfer, error);
    if (!arrived) break;
    const std::size_t bytes = by_ipc ? piece.notice.bytes : *arrived;
    if (bytes > piece.part.bytes && error == MPI_SUCCESS) error = MPI_ERR_TRUNCATE;
    if (bytes > 0 && piece.part.bytes > 0)
      deliver(piece, by_ipc ? stock_.open(piece.notice.whereabouts) : piece.in_block,
              std::min(bytes, piece.part.bytes));
    if (piece.is_last) tickets.push_back(piece.part.ticket);
  }
  for (; channel.handed_on > 0 && queue_.has_passed(channel.pieces.front().mark); moved = true) {
    Piece& piece = channel.pieces.front();
    if (by_ipc && !std::exchange(piece.is_answered, true))
      check(PMPI_Isend(nullptr, 0, MPI_BYTE, piece.part.peer, answer_tag_, comm_, &piece.answer));
    if (!has_finished(piece.answer)) break;
    retire_piece(channel);
  }
  return moved;
}

void Channels::expect(Piece& piece, Route route) {
  const Message& part = piece.part;
  if (route == Route::ipc)
    return check(PMPI_Irecv(&piece.notice, sizeof(Notice), MPI_BYTE, part.peer, piece_tag_, comm_, &piece.transfer));
  take_block(piece, route);
  check(PMPI_Irecv(piece.in_block, static_cast<int>(part.bytes), MPI_BYTE, part.peer, piece_tag_, comm_,
                   &piece.transfer));
}

void Channels::deliver(Piece& piece, const std::byte* source, std::size_t bytes) {
  if (!source) throw std::runtime_error("CUDA no longer opens a peer's memory");
  const Message& part = piece.part;
  if (!part.operand)
    driver().copy({part.data, source, bytes}, queue_.stream());
  else if (part.operand_is_left)
    driver().reduce(part.reduction, {part.data, part.operand, source, bytes}, queue_.stream());
  else
    driver().reduce(part.reduction, {part.data, source, part.operand, bytes}, queue_.stream());
  piece.mark = queue_.mark();
}

Channels::Piece* Channels::next_piece(Channel& channel, Route route) const {
  const std::size_t window = bytes_in_blocks_ < bytes_in_flight ? pieces_in_flight : 1;
  if (channel.messages.empty() || channel.pieces.size() >= window) return nullptr;
  Message& rest = channel.messages.front();
  Piece& piece = channel.pieces.emplace_back(Piece{rest, rest.bytes <= piece_bytes(route)});
  if (piece.is_last) {
    channel.messages.pop_front();
    return &piece;
  }
  const std::size_t bytes = piece.part.bytes = piece_bytes(route);
  rest.data += bytes;
  rest.bytes -= bytes;
  if (rest.operand) rest.operand += bytes;
  return &piece;
}

void Channels::take_block(Piece& piece, Route route) {
  piece.block = stock_.take(route == Route::staged ? Space::pinned : Space::device, piece.part.bytes);
  // Kernels and copies are fastest between buffers that are aligned alike.
  piece.in_block = piece.block.get() + reinterpret_cast<std::uintptr_t>(piece.part.data) % Stock::slack;
  bytes_in_blocks_ += capacity_of(piece.block);
}

void Channels::retire_piece(Channel& channel) {
  bytes_in_blocks_ -= capacity_of(channel.pieces.front().block);
  channel.pieces.pop_front();
  --channel.handed_on;
}

std::vector<int> Channels::awaited_ranks() const {
  std::vector<int> ranks;
  for (const auto& [peer, channel] : inbound_) ranks.push_back(peer);
  for (const auto& [peer, channel] : outbound_)
    if (!inbound_.contains(peer)) ranks.push_back(peer);
  std::ranges::sort(ranks);
  return ranks;
}

}  // namespace topocoll::gpu
