#include "transport/shm/inbox.hpp"

#include <algorithm>

#include "transport/shm/deal.hpp"

namespace topocoll::shm {
namespace {

/// Another call of this rank usually takes its fragment within a few polls, which saves copying it.
constexpr int polls_before_setting_aside = 16;

/// A sender is still writing more than this when an early fetch takes the lines from it.
constexpr std::size_t largest_early_fetch = 1024;

/// A short message's lines then travel together with its flag, and not after it.
void prefetch_slot(Slot& slot, std::size_t bytes) {
  __builtin_prefetch(&slot);
  for (std::size_t line = Slot::bytes_beside_flag; line < bytes; line += cache_line)
    __builtin_prefetch(slot.bytes() + line);
}

Progress deliver_fragment(std::span<const std::byte> fragment, bool last, const Incoming& message, Cursor& cursor) {
  const std::size_t bytes = std::min(fragment.size(), message.size - cursor.moved);
  if (bytes > 0) message.delivery(cursor.moved, fragment.data(), bytes);
  cursor.moved += bytes;
  cursor.truncated |= bytes < fragment.size();
  return last ? Progress::done : Progress::some;
}

}  // namespace

Inbox::Inbox(const Segment& segment, int rank, PeerMemory& memory)
    : slot_capacity_(segment.slot_capacity()), memory_(memory) {
  channels_.reserve(segment.ranks());
  for (int sender = 0; sender < segment.ranks(); ++sender)
    channels_.push_back({&segment.mailbox(sender, rank), segment.ring(sender, rank), segment.pool(sender)});
}

Progress Inbox::receive(const Incoming& message, Cursor& cursor, Load load) {
  Channel& channel = channels_[message.sender];
  if (cursor.route == Cursor::Route::deal) return follow_deal(channel, message, cursor, load);

  if (const auto early = std::ranges::find(channel.set_aside, message.context, &SetAside::context);
      early != channel.set_aside.end()) [[unlikely]] {
    const Progress progress = deliver_fragment(early->bytes, early->last, message, cursor);
    channel.set_aside.erase(early);
    return progress;
  }

  Slot& slot = channel.ring.at(channel.consumed);
  if (cursor.route == Cursor::Route::undecided) {
    cursor.route = Cursor::Route::pool;
    if (message.size <= std::min(slot_capacity_, largest_early_fetch)) prefetch_slot(slot, message.size);
  }
  const SlotHeader header = slot.header.load(std::memory_order_acquire);
  if (header.stamp != static_cast<std::uint8_t>(channel.consumed + 1)) return Progress::none;
  if (header.context != message.context) [[unlikely]]
    return clear_the_way(channel, slot, header);

  Progress progress = Progress::some;
  if (header.kind == SlotKind::offer) {
    channel.offer = slot.offer;
    if (answer_offer(channel.mailbox->deal, channel.offer, message, memory_)) cursor.route = Cursor::Route::deal;
  } else {
    if (header.size > Slot::bytes_beside_flag) prefetch_slot(slot, header.size);
    progress = deliver_fragment(fragment_in(channel, slot, header), header.last, message, cursor);
  }
  consume(channel);
  return progress;
}

std::span<const std::byte> Inbox::fragment_in(const Channel& channel, Slot& slot, SlotHeader header) {
  if (header.kind == SlotKind::cell) return {channel.pool + slot.cell.offset, slot.cell.size};
  return {slot.bytes(), header.size};
}

void Inbox::consume(Channel& channel) {
  channel.times_blocked = 0;
  channel.mailbox->consumed.store(++channel.consumed, std::memory_order_release);
}

Progress Inbox::clear_the_way(Channel& channel, Slot& slot, SlotHeader header) {
  if (++channel.times_blocked < polls_before_setting_aside) return Progress::none;
  if (header.kind == SlotKind::offer) {
    channel.mailbox->deal.state.store(Deal::State::declined, std::memory_order_release);
  } else {
    const auto fragment = fragment_in(channel, slot, header);
    channel.set_aside.push_back({header.context, header.last != 0, {fragment.begin(), fragment.end()}});
  }
  consume(channel);
  return Progress::some;
}

Progress Inbox::follow_deal(Channel& channel, const Incoming& message, Cursor& cursor, Load load) {
  const Progress progress = pull_share(channel.mailbox->deal, channel.offer, message, cursor, load, memory_);
  if (progress != Progress::done || cursor.moved == message.size) return progress;
  cursor.route = Cursor::Route::pool_after_deal;
  return Progress::some;
}

}  // namespace topocoll::shm
