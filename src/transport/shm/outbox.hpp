#pragma once

#include <vector>

#include "transport/progress.hpp"
#include "transport/shm/cell_pool.hpp"
#include "transport/shm/peer_memory.hpp"
#include "transport/shm/transfer.hpp"

namespace topocoll::shm {

/// The sending end of a rank's channels.
class Outbox {
 public:
  Outbox(const Segment& segment, int rank, PeerMemory& memory);

  /// Done means that the data may be overwritten.
  Progress send(const Outgoing& message, Cursor& cursor, Load load);

 private:
  struct Channel {
    Mailbox* mailbox;
    std::vector<std::size_t> fragment_of_slot;  // offsets in the pool
    std::uint32_t posted = 0;
    std::uint32_t reclaimed = 0;
    bool dealing = false;
    bool reaches_private_memory = true;
    bool reaches_heap = true;
  };

  bool has_free_slot(Channel& channel);
  void reclaim(Channel& channel);
  template <class Fill>
  void post(Channel& channel, SlotHeader header, std::size_t fragment, Fill fill);
  std::optional<std::size_t> take_cell(std::size_t bytes, int readers);

  Progress send_fragment(const Outgoing& message, Cursor& cursor, std::span<const Peer> readers);
  bool make_offer(const Outgoing& message);
  Progress follow_offer(const Outgoing& message, Cursor& cursor, Load load);
  Progress send_to_decliners(const Outgoing& message, Cursor& cursor);
  Progress close_deals(const Outgoing& message);

  std::vector<Channel> channels_;
  std::uint32_t slots_;
  std::byte* pool_;
  CellPool cells_;
  PeerMemory& memory_;
};

}  // namespace topocoll::shm
