#include "transport/device/stock.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace topocoll::gpu {
namespace {

constexpr std::size_t smallest_capacity = 4096;
constexpr std::size_t smallest_slab = std::size_t{18} << 20;

}  // namespace

Stock& Stock::of(int device) {
  static std::mutex mutex;
  static auto& stocks = *new std::map<int, Stock*>;  // CUDA may be gone by the time that statics are destroyed
  const std::scoped_lock lock(mutex);
  Stock*& stock = stocks[device];
  if (!stock) stock = new Stock(device);
  return *stock;
}

Stock::Block Stock::take(Space space, std::size_t bytes) {
  if (bytes > largest_kept) return {driver().allocate(space, bytes + slack), {this, space, bytes}};
  const std::size_t capacity = std::bit_ceil(std::max(bytes, smallest_capacity));
  const std::scoped_lock lock(mutex_);
  std::vector<std::byte*>& idle = shelves_[static_cast<std::size_t>(space)].idle_by_capacity[capacity];
  if (idle.empty()) idle.push_back(carve(space, capacity + slack));
  Block block(idle.back(), {this, space, capacity});
  idle.pop_back();
  return block;
}

std::byte* Stock::carve(Space space, std::size_t bytes) {
  Shelf& shelf = shelves_[static_cast<std::size_t>(space)];
  if (bytes > shelf.unused_bytes) {
    const std::size_t slab_bytes = std::max(smallest_slab, rounded_for_sharing(bytes));
    shelf.unused = driver().allocate(space, slab_bytes);
    shelf.unused_bytes = slab_bytes;
    if (space == Space::device) device_slabs_[shelf.unused] = driver().share(shelf.unused);
  }
  shelf.unused_bytes -= bytes;
  return std::exchange(shelf.unused, shelf.unused + bytes);
}

void Stock::give_back(Space space, std::size_t capacity, std::byte* block) {
  if (capacity > largest_kept) return driver().release(space, block);
  const std::scoped_lock lock(mutex_);
  shelves_[static_cast<std::size_t>(space)].idle_by_capacity[capacity].push_back(block);
}

std::optional<Whereabouts> Stock::whereabouts_of(const std::byte* address) {
  const std::scoped_lock lock(mutex_);
  const auto& [start, handle] = *std::prev(device_slabs_.upper_bound(address));
  if (!handle) return std::nullopt;
  return Whereabouts{*handle, static_cast<std::size_t>(address - start)};
}

std::byte* Stock::open(const Whereabouts& theirs) {
  const std::scoped_lock lock(mutex_);
  std::byte*& slab = opened_[theirs.slab];
  if (!slab) slab = driver().open(theirs.slab);
  return slab ? slab + theirs.offset : nullptr;
}

}  // namespace topocoll::gpu
