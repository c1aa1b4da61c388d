#include "transport/shm/deal.hpp"

#include <algorithm>
#include <bit>

namespace topocoll::shm {
namespace {

/// Claims the next share, if any is left, and moves it. `move` says whether it could.
template <class Move>
bool move_share(Deal& deal, std::size_t message_bytes, std::size_t smallest_share, Move move) {
  if (deal.claimed.load(std::memory_order_relaxed) >= message_bytes) return false;
  const std::size_t share = std::clamp(std::bit_floor(message_bytes / 4), smallest_share, std::size_t{1} << 20);
  const std::size_t offset = deal.claimed.fetch_add(share, std::memory_order_relaxed);
  if (offset >= message_bytes) return false;
  const std::size_t bytes = std::min(share, message_bytes - offset);
  if (!move(offset, bytes)) deal.failed.store(true, std::memory_order_relaxed);
  deal.moved.fetch_add(bytes, std::memory_order_release);
  return true;
}

constexpr std::size_t smallest_mapped_share = std::size_t{8} << 10;
constexpr std::size_t smallest_kernel_share = std::size_t{128} << 10;

}  // namespace

bool answer_offer(Deal& deal, const Slot::Offer& offer, const Incoming& message, PeerMemory& memory) {
  const Delivery& delivery = message.delivery;
  Deal::State answer = Deal::State::accepted;
  if (offer.size != message.size || (delivery.kernel && !offer.source.is_shared())) answer = Deal::State::declined;
  if (offer.source.is_shared() && !memory.map(message.sender, offer.source, offer.size))
    answer = Deal::State::unreachable;

  deal.failed.store(false, std::memory_order_relaxed);
  deal.claimed.store(0, std::memory_order_relaxed);
  deal.moved.store(0, std::memory_order_relaxed);
  deal.target = memory.locate(delivery.target, message.size);
  deal.operand = delivery.kernel ? memory.locate(delivery.operand, message.size) : Locator{};
  deal.operand_is_left = delivery.operand_is_left;
  deal.state.store(answer, std::memory_order_release);
  return answer == Deal::State::accepted;
}

Progress pull_share(Deal& deal, const Slot::Offer& offer, const Incoming& message, Cursor& cursor, Load load,
                    PeerMemory& memory) {
  const auto from_heap = [&](std::size_t offset, std::size_t bytes) {
    message.delivery(offset, memory.map(message.sender, offer.source, offer.size) + offset, bytes);
    return true;
  };
  const auto by_kernel = [&](std::size_t offset, std::size_t bytes) {
    return memory.read(message.sender, offer.source.address + offset, message.delivery.target + offset, bytes);
  };
  const bool worked =
      load != Load::busy && (offer.source.is_shared() ? move_share(deal, offer.size, smallest_mapped_share, from_heap)
                                                      : move_share(deal, offer.size, smallest_kernel_share, by_kernel));
  if (deal.moved.load(std::memory_order_acquire) < offer.size) return worked ? Progress::some : Progress::none;

  const bool failed = deal.failed.load(std::memory_order_relaxed);
  if (!failed) cursor.moved = offer.size;
  deal.state.store(failed ? Deal::State::unreachable : Deal::State::finished, std::memory_order_release);
  return Progress::done;
}

bool push_share(Deal& deal, const Outgoing& message, int receiver, bool reaches_private_memory, PeerMemory& memory) {
  const bool reduces = deal.operand.address != nullptr;
  const Delivery delivery{memory.map(receiver, deal.target, message.size), reduces ? message.kernel : nullptr,
                          memory.map(receiver, deal.operand, message.size), deal.operand_is_left};
  if (delivery.target && (!reduces || (delivery.operand && delivery.kernel)))
    return move_share(deal, message.size, smallest_mapped_share, [&](std::size_t offset, std::size_t bytes) {
      delivery(offset, message.data + offset, bytes);
      return true;
    });
  // Only a plain copy may be left to the kernel, since it can be done again should that fail.
  if (reduces || !reaches_private_memory || message.size < smallest_private_offer) return false;
  return move_share(deal, message.size, smallest_kernel_share, [&](std::size_t offset, std::size_t bytes) {
    return memory.write(receiver, deal.target.address + offset, message.data + offset, bytes);
  });
}

}  // namespace topocoll::shm
