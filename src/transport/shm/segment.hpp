#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "transport/shm/shared_file.hpp"

// What the ranks of a host keep in the memory that they share. All of it starts as zero bytes.
namespace topocoll::shm {

constexpr std::size_t cache_line = 64;
/// Processors fetch lines in pairs, so data with different writers stands this far apart.
constexpr std::size_t line_pair = 128;
constexpr std::size_t cell_bytes = std::size_t{32} << 10;

enum class SlotKind : std::uint8_t {
  bytes,  ///< the fragment is in the slot
  cell,   ///< the fragment is in the sender's pool
  offer,  ///< the whole message is still in the sender's buffer
};

struct SlotHeader {
  std::uint8_t stamp;  ///< the slot's position on its channel, plus one; a ring has fewer slots than this can count
  SlotKind kind;
  std::uint16_t size : 15;  ///< of a fragment in the slot
  std::uint16_t last : 1;
  int context;
};

/// A buffer as other processes can find it.
struct Locator {
  static constexpr std::uint64_t private_memory = ~std::uint64_t{0};

  std::byte* address = nullptr;  ///< in its owner's process
  std::uint64_t heap_offset = private_memory;

  bool is_shared() const { return heap_offset != private_memory; }
};

/// A fragment starts in the flag's own cache line, so that a short message costs one line. The rest of the slot follows
/// in memory, where a receiver can fetch it along with the flag.
struct Slot {
  struct Cell {
    std::size_t offset;
    std::size_t size;
  };
  struct Offer {
    Locator source;
    std::size_t size;
  };
  static constexpr std::size_t bytes_beside_flag = cache_line - sizeof(SlotHeader);

  std::byte* bytes() { return reinterpret_cast<std::byte*>(this) + sizeof(header); }

  std::atomic<SlotHeader> header;
  union {
    Cell cell;
    Offer offer;
  };
};
static_assert(sizeof(SlotHeader) == 8 && std::atomic<SlotHeader>::is_always_lock_free);

/// A view of one mailbox's slots.
struct Ring {
  std::byte* start;
  std::uint32_t slots;
  std::uint32_t slot_bytes;

  /// Successive slots lie far apart, or a receiver's prefetcher would take the next one away from its sender.
  std::uint32_t index_of(std::uint32_t position) const { return position * (slots / 2 - 1) & (slots - 1); }
  Slot& at(std::uint32_t position) const {
    return *reinterpret_cast<Slot*>(start + std::size_t{index_of(position)} * slot_bytes);
  }
};

/// The receiver's answer to a channel's one open offer, and the work of moving it, which both ends share.
struct alignas(line_pair) Deal {
  enum class State : std::uint8_t {
    offered,
    accepted,
    finished,
    declined,     ///< the sender is to use its pool for this message
    unreachable,  ///< and for all later ones from that kind of memory
  };

  std::atomic<State> state;
  std::atomic<bool> failed;
  bool operand_is_left;
  Locator target;
  Locator operand;  ///< without an address for a plain copy
  std::atomic<std::size_t> claimed;
  std::atomic<std::size_t> moved;
};

/// One direction between two ranks. Its ring of slots follows it in memory.
struct Mailbox {
  alignas(line_pair) std::atomic<std::uint32_t> consumed;
  Deal deal;
};

struct alignas(line_pair) RankHeader {
  int process;
  SharedFile::Handle heap;  ///< set before the rank first offers memory from its heap
};

/// Every rank owns a part of the segment: its header, a mailbox for each sender, and its pool of cells.
class Segment {
 public:
  Segment(int ranks, std::size_t l2_bytes);
  void attach(std::byte* start) { start_ = start; }

  int ranks() const { return ranks_; }
  std::size_t slot_capacity() const { return slot_bytes_ - sizeof(SlotHeader); }
  std::size_t cells() const { return cells_; }
  std::size_t hot_cells() const { return hot_cells_; }
  std::size_t part_bytes() const { return pool_offset_ + cells_ * cell_bytes; }
  std::size_t bytes() const { return ranks_ * part_bytes(); }

  RankHeader& header(int rank) const { return *reinterpret_cast<RankHeader*>(part(rank)); }
  Mailbox& mailbox(int sender, int receiver) const {
    return *reinterpret_cast<Mailbox*>(part(receiver) + sizeof(RankHeader) + sender * mailbox_bytes());
  }
  Ring ring(int sender, int receiver) const {
    return {reinterpret_cast<std::byte*>(&mailbox(sender, receiver) + 1), slots_, slot_bytes_};
  }
  std::byte* pool(int rank) const { return part(rank) + pool_offset_; }

 private:
  std::byte* part(int rank) const { return start_ + rank * part_bytes(); }
  std::size_t mailbox_bytes() const { return sizeof(Mailbox) + std::size_t{slots_} * slot_bytes_; }

  int ranks_;
  std::size_t cells_;
  std::size_t hot_cells_;
  std::uint32_t slots_;
  std::uint32_t slot_bytes_;
  std::size_t pool_offset_;
  std::byte* start_ = nullptr;
};

}  // namespace topocoll::shm
