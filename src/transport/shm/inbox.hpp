#pragma once

#include <list>
#include <vector>

#include "transport/progress.hpp"
#include "transport/shm/peer_memory.hpp"
#include "transport/shm/transfer.hpp"

namespace topocoll::shm {

/// The receiving end of a rank's channels.
class Inbox {
 public:
  Inbox(const Segment& segment, int rank, PeerMemory& memory);

  /// A message ends where its sender ends it. Bytes beyond the expected size are dropped, and the cursor says so.
  Progress receive(const Incoming& message, Cursor& cursor, Load load);

 private:
  /// A fragment for another communicator, taken out of the way of a message behind it.
  struct SetAside {
    int context;
    bool last;
    std::vector<std::byte> bytes;
  };

  struct Channel {
    Mailbox* mailbox;
    Ring ring;
    const std::byte* pool;
    std::uint32_t consumed = 0;
    int times_blocked = 0;
    Slot::Offer offer{};
    std::list<SetAside> set_aside{};
  };

  static std::span<const std::byte> fragment_in(const Channel& channel, Slot& slot, SlotHeader header);
  static void consume(Channel& channel);
  static Progress clear_the_way(Channel& channel, Slot& slot, SlotHeader header);
  Progress follow_deal(Channel& channel, const Incoming& message, Cursor& cursor, Load load);

  std::vector<Channel> channels_;
  std::size_t slot_capacity_;
  PeerMemory& memory_;
};

}  // namespace topocoll::shm
