#pragma once

#include <vector>

#include "transport/progress.hpp"
#include "transport/shm/cell_pool.hpp"
#include "transport/shm/cell_writer.hpp"
#include "transport/shm/peer_memory.hpp"
#include "transport/shm/transfer.hpp"

namespace topocoll::shm {

/// The sending end of a rank's channels.
class Outbox {
 public:
  Outbox(const Segment& segment, int rank, PeerMemory& memory);

  /// Done means that the data may be overwritten.
  Progress send(const Outgoing& message, Cursor& cursor, Load load);

  /// After a call: takes ownership of the lines that a like call would write, so that it need not wait for them.
  void prepare_next_slots();

 private:
  struct Channel {
    Mailbox* mailbox;
    Ring ring;
    std::vector<std::size_t> fragment_of_slot;  // offsets in the pool
    std::uint32_t posted = 0;
    std::uint32_t reclaimed = 0;
    bool dealing = false;
    bool reaches_private_memory = true;
    bool reaches_heap = true;
  };

  static constexpr std::size_t most_prepared_lines = 56;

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
  std::size_t slot_capacity_;
  std::byte* pool_;
  CellPool cells_;
  CellWriter writer_;
  std::vector<std::span<const std::byte>> next_slots_;
  std::size_t next_lines_ = 0;
  PeerMemory& memory_;
};

}  // namespace topocoll::shm
