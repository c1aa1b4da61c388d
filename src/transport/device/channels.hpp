#pragma once

#include <deque>
#include <map>
#include <vector>

#include <mpi.h>

#include "transport/device/queue.hpp"
#include "transport/device/stock.hpp"

namespace topocoll::gpu {

/// How the pieces of a message get from the sender's block to the receiver.
enum class Route : std::uint8_t {
  ipc,     ///< the receiver's GPU reads the block itself, and MPI carries a notice and an answer
  direct,  ///< a GPU-aware MPI carries them between blocks of device memory
  staged,  ///< MPI carries them between blocks of pinned host memory
};

/// A message, on its way out of device memory or into it. The caller names it with a ticket.
struct Message {
  int peer;
  std::byte* data;
  std::size_t bytes;
  int ticket;
  const std::byte* operand = nullptr;  ///< if set, what arrives is reduced with it
  bool operand_is_left = false;
  Reduction reduction{};
};

/// The transport for device memory. A message flows in pieces through blocks of the Stock, a few at a time, so that
/// copies and the wire overlap. The program's own buffers are never shown to a peer or to MPI, and so may come from
/// any allocator. Between two ranks the n-th send meets the n-th receive, which has the same size.
class Channels {
 public:
  struct Routes {
    Routes(int ranks, Route all) : to(ranks, all), from(ranks, all) {}

    std::vector<Route> to;    ///< by rank
    std::vector<Route> from;  ///< the same as the peer's `to`
  };
  /// It uses this many tags, from the first on.
  static constexpr int tag_count = 2;

  /// Collective. IPC wherever it works between ranks with the same `host_number`, and `otherwise` for the rest.
  static Routes find_routes(MPI_Comm comm, Stock& stock, int host_number, Route otherwise);

  Channels(MPI_Comm comm, int first_tag, Routes routes, Stock& stock)
      : comm_(comm), piece_tag_(first_tag), answer_tag_(first_tag + 1), routes_(std::move(routes)), stock_(stock) {}

  /// Messages follow the work that is on it when they start, and later work on it follows those that are over.
  Queue& queue() { return queue_; }

  void send(const Message& message) { outbound_[message.peer].messages.push_back(message); }
  void receive(const Message& message) { inbound_[message.peer].messages.push_back(message); }

  /// Adds the tickets of the messages that are over, and says whether anything moved. The first failure that does not
  /// stop the messages is kept in `error`.
  bool advance(std::vector<int>& tickets, int& error);
  /// Pieces are still on their way for a while after their message is over.
  bool is_idle() const { return outbound_.empty() && inbound_.empty(); }
  std::vector<int> awaited_ranks() const;

 private:
  struct Notice {
    Whereabouts whereabouts;
    std::size_t bytes = 0;
  };

  struct Piece {
    Message part;
    bool is_last;
    Stock::Block block{};
    std::byte* in_block = nullptr;
    Queue::Mark mark = Queue::start;  // behind the copy into the block, or out of it
    Notice notice{};
    MPI_Request transfer = MPI_REQUEST_NULL;
    MPI_Request answer = MPI_REQUEST_NULL;
    bool is_answered = false;
  };

  /// One direction between two ranks.
  struct Channel {
    std::deque<Message> messages;  // the first shrinks as its pieces start
    std::deque<Piece> pieces;
    std::size_t handed_on = 0;  // of the pieces: to MPI by a sender, to the queue by a receiver
  };

  bool advance_sends(Channel& channel, Route route, std::vector<int>& tickets);
  bool advance_receives(Channel& channel, Route route, std::vector<int>& tickets, int& error);
  Piece* next_piece(Channel& channel, Route route) const;
  void take_block(Piece& piece, Route route);
  void retire_piece(Channel& channel);
  void dispatch(Piece& piece, Route route);
  void expect(Piece& piece, Route route);
  void deliver(Piece& piece, const std::byte* source, std::size_t bytes);

  MPI_Comm comm_;
  int piece_tag_;
  int answer_tag_;
  Routes routes_;
  Stock& stock_;
  Queue queue_;
  Queue to_host_;  // so that copies over PCIe run in both directions at once
  std::size_t bytes_in_blocks_ = 0;
  std::map<int, Channel> outbound_;
  std::map<int, Channel> inbound_;
};

}  // namespace topocoll::gpu
