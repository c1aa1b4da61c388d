#include "transport/shm/outbox.hpp"

#include <algorithm>
#include <bit>

#include "transport/shm/deal.hpp"

namespace topocoll::shm {
namespace {

constexpr std::size_t no_fragment = ~std::size_t{0};

std::span<const std::byte> used_part(const Slot& slot, std::size_t fragment_bytes) {
  return {reinterpret_cast<const std::byte*>(&slot), sizeof(SlotHeader) + fragment_bytes};
}

void prefetch_to_write(std::span<const std::byte> lines) {
  for (std::size_t line = 0; line < lines.size(); line += cache_line) {
#if defined(__x86_64__)
    asm volatile("prefetchw %0" : : "m"(lines[line]));  // compilers emit it only when told which processor is meant
#else
    __builtin_prefetch(&lines[line], 1);
#endif
  }
}

/// The flag's line is written last and in one go, as a polling receiver takes it away whenever it can.
void fill_slot(Slot& slot, const std::byte* data, std::size_t bytes) {
  constexpr std::size_t head = Slot::bytes_beside_flag;
  if (bytes > head) {
    prefetch_to_write(used_part(slot, bytes));  // recalls at once all that an early receiver has fetched
    std::memcpy(slot.bytes() + head, data + head, bytes - head);
  }
  if (bytes > 0) std::memcpy(slot.bytes(), data, std::min(bytes, head));
}

/// Small enough for an idle receiver to start early. In an exchange none is idle.
std::size_t fragment_bytes(const Outgoing& message) {
  if (message.two_way) return cell_bytes;
  return std::clamp<std::size_t>(std::bit_floor(message.size / 4), cell_bytes / 2, cell_bytes);
}

}  // namespace

Outbox::Outbox(const Segment& segment, int rank, PeerMemory& memory)
    : slot_capacity_(segment.slot_capacity()),
      pool_(segment.pool(rank)),
      cells_(segment.cells(), segment.hot_cells()),
      memory_(memory) {
  channels_.reserve(segment.ranks());
  for (int receiver = 0; receiver < segment.ranks(); ++receiver) {
    const Ring ring = segment.ring(rank, receiver);
    channels_.push_back({&segment.mailbox(rank, receiver), ring, std::vector<std::size_t>(ring.slots)});
  }
  next_slots_.reserve(most_prepared_lines);
}

void Outbox::prepare_next_slots() {
  std::ranges::for_each(next_slots_, prefetch_to_write);
  next_slots_.clear();
  next_lines_ = 0;
}

Progress Outbox::send(const Outgoing& message, Cursor& cursor, Load load) {
  if (cursor.route == Cursor::Route::undecided)
    cursor.route = message.size >= smallest_offer && make_offer(message) ? Cursor::Route::deal : Cursor::Route::pool;
  switch (cursor.route) {
    case Cursor::Route::deal: return follow_offer(message, cursor, load);
    case Cursor::Route::pool_after_deal: return send_to_decliners(message, cursor);
    default: return send_fragment(message, cursor, message.peers);
  }
}

/// The receiver's counter costs a cache miss, so it is read only when something has run out.
bool Outbox::has_free_slot(Channel& channel) {
  if (channel.posted - channel.reclaimed == channel.ring.slots) reclaim(channel);
  return channel.posted - channel.reclaimed < channel.ring.slots;
}

void Outbox::reclaim(Channel& channel) {
  if (channel.reclaimed == channel.posted) return;
  const std::uint32_t consumed = channel.mailbox->consumed.load(std::memory_order_acquire);
  for (; channel.reclaimed != consumed; ++channel.reclaimed)
    if (const std::size_t fragment = channel.fragment_of_slot[channel.ring.index_of(channel.reclaimed)];
        fragment != no_fragment)
      cells_.release(fragment);
}

template <class Fill>
void Outbox::post(Channel& channel, SlotHeader header, std::size_t fragment, Fill fill) {
  channel.fragment_of_slot[channel.ring.index_of(channel.posted)] = fragment;
  Slot& slot = channel.ring.at(channel.posted++);
  header.stamp = static_cast<std::uint8_t>(channel.posted);
  fill(slot);
  slot.header.store(header, std::memory_order_release);

  if (!header.last || next_lines_ >= most_prepared_lines) return;
  next_slots_.push_back(used_part(channel.ring.at(channel.posted), header.size));
  next_lines_ += 1 + next_slots_.back().size() / cache_line;
}

std::optional<std::size_t> Outbox::take_cell(std::size_t bytes, int readers) {
  if (cells_.is_blocked(bytes))
    for (Channel& channel : channels_) reclaim(channel);
  return cells_.take(bytes, readers);
}

Progress Outbox::send_fragment(const Outgoing& message, Cursor& cursor, std::span<const Peer> readers) {
  for (const Peer reader : readers)
    if (!has_free_slot(channels_[reader.address])) return Progress::none;

  const std::byte* const data = message.data + cursor.moved;
  std::size_t bytes = message.size - cursor.moved;
  std::optional<std::size_t> offset;
  // Data for several readers is published once, unless it fits beside their flags.
  if (bytes > (readers.size() == 1 ? slot_capacity_ : Slot::bytes_beside_flag)) {
    bytes = std::min(bytes, fragment_bytes(message));
    offset = take_cell(bytes, static_cast<int>(readers.size()));
    if (offset) {
      writer_.write(pool_ + *offset, data, bytes);
    } else {
      // The pool is full. If that is not these readers' doing, it may be until they have this message: use the slots.
      const auto has_backlog = [&](Peer p) { return channels_[p.address].posted != channels_[p.address].reclaimed; };
      if (std::ranges::any_of(readers, has_backlog)) return Progress::none;
      bytes = std::min(bytes, slot_capacity_ / fragment_granule * fragment_granule);
    }
  }

  cursor.moved += bytes;
  const bool last = cursor.moved == message.size;
  for (const Peer reader : readers) {
    Channel& channel = channels_[reader.address];
    const int context = message.contexts->of(reader.rank);
    if (offset)
      post(channel, {0, SlotKind::cell, 0, last, context}, *offset, [&](Slot& slot) { slot.cell = {*offset, bytes}; });
    else
      post(channel, {0, SlotKind::bytes, static_cast<std::uint16_t>(bytes), last, context}, no_fragment,
           [&](Slot& slot) { fill_slot(slot, data, bytes); });
  }
  return last ? Progress::done : Progress::some;
}

bool Outbox::make_offer(const Outgoing& message) {
  const Locator source = memory_.locate(message.data, message.size);
  // The kernel's copy is slow, and wins by giving work to an idle end, which an exchange lacks. It cannot reduce, and
  // several readers would contend for the sender's page tables.
  if (!source.is_shared() &&
      (message.size < smallest_private_offer || message.two_way || message.kernel || message.peers.size() > 1))
    return false;
  if (message.two_way && (message.size <= largest_cached_offer || message.is_result) &&
      writer_.has_distant_readers(std::min(message.size, cell_bytes)))
    return false;
  for (const Peer peer : message.peers) {
    Channel& channel = channels_[peer.address];
    const bool reaches = source.is_shared() ? channel.reaches_heap : channel.reaches_private_memory;
    if (!reaches || channel.dealing || !has_free_slot(channel)) return false;
  }
  for (const Peer peer : message.peers) {
    Channel& channel = channels_[peer.address];
    channel.dealing = true;
    channel.mailbox->deal.state.store(Deal::State::offered, std::memory_order_relaxed);
    post(channel, {0, SlotKind::offer, 0, true, message.contexts->of(peer.rank)}, no_fragment, [&](Slot& slot) {
      slot.offer = {source, message.size};
    });
  }
  return true;
}

Progress Outbox::follow_offer(const Outgoing& message, Cursor& cursor, Load load) {
  bool answered = true;
  bool declined = false;
  for (const Peer peer : message.peers) {
    Channel& channel = channels_[peer.address];
    Deal& deal = channel.mailbox->deal;
    const Deal::State state = deal.state.load(std::memory_order_acquire);
    if (state == Deal::State::accepted && load == Load::idle &&
        push_share(deal, message, peer.address, channel.reaches_private_memory, memory_))
      return Progress::some;
    if (state == Deal::State::unreachable) {
      channel.reaches_private_memory = false;
      channel.reaches_heap &= deal.failed.load(std::memory_order_relaxed);
    }
    answered &= state >= Deal::State::finished;
    declined |= state > Deal::State::finished;
  }
  if (!answered) return Progress::none;
  if (!declined) return close_deals(message);
  cursor.route = Cursor::Route::pool_after_deal;
  return Progress::some;
}

Progress Outbox::send_to_decliners(const Outgoing& message, Cursor& cursor) {
  std::vector<Peer> decliners;
  std::ranges::copy_if(message.peers, std::back_inserter(decliners), [&](Peer peer) {
    return channels_[peer.address].mailbox->deal.state.load(std::memory_order_relaxed) != Deal::State::finished;
  });
  const Progress progress = send_fragment(message, cursor, decliners);
  return progress == Progress::done ? close_deals(message) : progress;
}

Progress Outbox::close_deals(const Outgoing& message) {
  for (const Peer peer : message.peers) channels_[peer.address].dealing = false;
  return Progress::done;
}

}  // namespace topocoll::shm
