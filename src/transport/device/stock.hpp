#pragma once

#include <array>
#include <map>
#include <mutex>
#include <vector>

#include "transport/device/modules.hpp"

namespace topocoll::gpu {

/// Where another process of the host finds some device memory.
struct Whereabouts {
  IpcHandle slab{};
  std::size_t offset = 0;
};

/// What a process keeps for one device: working memory, peers' memory that it has opened, and a stream for plain
/// copies. None of it is ever given back. Allocating stalls a GPU, and memory that a peer has opened must not be freed.
/// Any thread may use it, with that device current.
class Stock {
 public:
  /// Longer blocks are allocated for each use, and peers cannot open them.
  static constexpr std::size_t largest_kept = std::size_t{64} << 20;
  /// A block has this much room beyond what was asked for, so that its user can align the data as it likes.
  static constexpr std::size_t slack = 256;

  struct GiveBack {
    Stock* stock;
    Space space;
    std::size_t capacity;
    void operator()(std::byte* block) const { stock->give_back(space, capacity, block); }
  };
  /// No work on it may be under way when it is dropped.
  using Block = std::unique_ptr<std::byte, GiveBack>;

  static Stock& of(int device);

  int device() const { return device_; }
  StreamHandle copy_stream() const { return copy_stream_; }

  Block take(Space space, std::size_t bytes);
  /// For an address in a block of device memory. Nothing if the system shares none.
  std::optional<Whereabouts> whereabouts_of(const std::byte* address);
  /// Null if this device cannot reach it.
  std::byte* open(const Whereabouts& theirs);

 private:
  struct Shelf {
    std::map<std::size_t, std::vector<std::byte*>> idle_by_capacity;
    std::byte* unused = nullptr;  // the rest of the newest slab
    std::size_t unused_bytes = 0;
  };

  explicit Stock(int device) : device_(device), copy_stream_(driver().make_stream()) {}

  std::byte* carve(Space space, std::size_t bytes);
  void give_back(Space space, std::size_t capacity, std::byte* block);

  int device_;
  StreamHandle copy_stream_;
  std::mutex mutex_;
  std::array<Shelf, 2> shelves_;  // by Space
  std::map<const std::byte*, std::optional<IpcHandle>> device_slabs_;
  std::map<IpcHandle, std::byte*> opened_;
};

inline std::size_t capacity_of(const Stock::Block& block) { return block ? block.get_deleter().capacity : 0; }

}  // namespace topocoll::gpu
