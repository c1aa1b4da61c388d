#pragma once

#include "transport/progress.hpp"
#include "transport/shm/peer_memory.hpp"
#include "transport/shm/transfer.hpp"

// Moving an offered message from buffer to buffer. Sender and receiver claim shares of it until none is left.
namespace topocoll::shm {

/// Below these sizes the answer's round trip, or the system call, costs more than a second copy.
constexpr std::size_t smallest_offer = std::size_t{4} << 10;
constexpr std::size_t smallest_private_offer = std::size_t{512} << 10;
/// Up to this size a buffer is in its owner's own cache, from which a distant core reads slowly.
constexpr std::size_t largest_cached_offer = std::size_t{256} << 10;

/// Gives the receiver's answer, and says whether it accepted.
bool answer_offer(Deal& deal, const Slot::Offer& offer, const Incoming& message, PeerMemory& memory);

/// The receiver's part. Done means that the deal is over; it failed if the cursor has not reached the end.
Progress pull_share(Deal& deal, const Slot::Offer& offer, const Incoming& message, Cursor& cursor, Load load,
                    PeerMemory& memory);

/// The sender's part. Says whether there was a share that it could move.
bool push_share(Deal& deal, const Outgoing& message, int receiver, bool reaches_private_memory, PeerMemory& memory);

}  // namespace topocoll::shm
