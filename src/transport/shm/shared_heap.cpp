#include "transport/shm/shared_heap.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <tuple>

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace topocoll {
namespace {

/// Each block is a mapping, of which the kernel allows a process some 65,000.
constexpr std::size_t most_blocks = 8192;

}  // namespace

SharedHeap& SharedHeap::of_process() {
  static SharedHeap& heap = *new SharedHeap;
  return heap;
}

SharedHeap::SharedHeap() {
  pthread_atfork([] { of_process().before_fork(); }, [] { of_process().after_fork(false); },
                 [] { of_process().after_fork(true); });
}

void* SharedHeap::allocate(std::size_t bytes) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  const std::scoped_lock lock(mutex_);
  // The file would grow until the host runs out of memory, where an ordinary allocator just refuses.
  if (inherited_ || blocks_.size() >= most_blocks || bytes / page >= static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)))
    return nullptr;
  bytes = (bytes + page - 1) / page * page;
  std::optional<std::size_t> offset;
  try {
    if (!file_) file_.emplace();
    offset = take_range(bytes);
    Mapping mapping = file_->map(*offset, bytes);
    std::byte* const start = mapping.get();
    blocks_.emplace(start, Block{*offset, std::move(mapping)});
    used_.store(true, std::memory_order_relaxed);
    return start;
  } catch (const std::exception&) {
    if (offset) return_range(*offset, bytes);
    return nullptr;
  }
}

bool SharedHeap::release(void* block) {
  const std::scoped_lock lock(mutex_);
  const auto entry = blocks_.extract(static_cast<std::byte*>(block));
  if (entry && !inherited_) {
    file_->discard(entry.mapped().offset, entry.mapped().size());
    return_range(entry.mapped().offset, entry.mapped().size());
  }
  return !entry.empty();
}

std::optional<std::size_t> SharedHeap::offset_of(const std::byte* data, std::size_t bytes) const {
  if (!used_.load(std::memory_order_relaxed)) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const auto next = blocks_.upper_bound(data);
  if (next == blocks_.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(next);
  if (data + bytes > start + block.size()) return std::nullopt;
  return block.offset + (data - start);
}

std::size_t SharedHeap::take_range(std::size_t bytes) {
  const auto fits = [&](const auto& range) { return range.second >= bytes; };
  if (std::ranges::none_of(free_ranges_, fits)) {
    // Peers map the whole file again when it has grown, so it doubles. Untouched pages cost nothing.
    const std::size_t size = file_->size();
    const std::size_t added = std::max(size, bytes);
    file_->resize(size + added);
    return_range(size, added);
  }
  const auto range = free_ranges_.extract(std::ranges::find_if(free_ranges_, fits));
  if (range.mapped() > bytes) free_ranges_.emplace(range.key() + bytes, range.mapped() - bytes);
  return range.key();
}

void SharedHeap::return_range(std::size_t offset, std::size_t bytes) {
  if (const auto following = free_ranges_.extract(offset + bytes)) bytes += following.mapped();
  const auto next = free_ranges_.upper_bound(offset);
  if (next != free_ranges_.begin() && std::prev(next)->first + std::prev(next)->second == offset)
    std::prev(next)->second += bytes;
  else
    free_ranges_.emplace(offset, bytes);
}

/// A child must get a copy, as of any other memory. It is taken now, because the parent runs on after the fork.
void SharedHeap::before_fork() {
  mutex_.lock();
  if (inherited_) return;
  for (auto& [start, block] : blocks_) {
    void* const copy = mmap(nullptr, block.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) continue;
    // Reading a page that was never touched would allocate it.
    for (auto [first, end] = file_->data_from(block.offset); first < block.offset + block.size();
         std::tie(first, end) = file_->data_from(end))
      std::memcpy(static_cast<std::byte*>(copy) + (first - block.offset), start + (first - block.offset),
                  std::min(end, block.offset + block.size()) - first);
    block.snapshot = {static_cast<std::byte*>(copy), Unmapper{block.size()}};
  }
}

void SharedHeap::after_fork(bool in_child) {
  for (auto& [start, block] : blocks_) {
    if (!in_child)
      block.snapshot.reset();
    else if (block.snapshot)  // UCX replaces mremap() by a hook that drops the target address
      syscall(SYS_mremap, block.snapshot.release(), block.size(), block.size(), MREMAP_MAYMOVE | MREMAP_FIXED, start);
    else if (!inherited_)
      mprotect(block.mapping.get(), block.size(), PROT_READ);
  }
  inherited_ |= in_child;
  mutex_.unlock();
}

}  // namespace topocoll
