#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "transport/shm/shared_file.hpp"

namespace topocoll {

/// This process's memory that the other ranks of its host can map. All blocks lie in one file, which peers address by
/// offset, so a block that is freed and made anew leaves no stale mapping. The heap outlives MPI, as its blocks may.
class SharedHeap {
 public:
  /// Smaller requests are better served by an ordinary allocator.
  static constexpr std::size_t smallest_block = std::size_t{16} << 10;

  static SharedHeap& of_process();

  /// Null if there is no room.
  void* allocate(std::size_t bytes);
  /// False if the block is not from this heap.
  bool release(void* block);

  std::optional<std::size_t> offset_of(const std::byte* data, std::size_t bytes) const;
  SharedFile::Handle handle() const { return file_->handle(); }

 private:
  struct Block {
    std::size_t offset;
    Mapping mapping;
    Mapping snapshot{nullptr, Unmapper{0}};

    std::size_t size() const { return mapping.get_deleter().bytes; }
  };

  SharedHeap();
  std::size_t take_range(std::size_t bytes);
  void return_range(std::size_t offset, std::size_t bytes);
  void before_fork();
  void after_fork(bool in_child);

  mutable std::mutex mutex_;  // any thread may allocate, whatever MPI's level of thread support
  std::atomic<bool> used_ = false;
  bool inherited_ = false;
  std::optional<SharedFile> file_;
  std::map<const std::byte*, Block> blocks_;
  std::map<std::size_t, std::size_t> free_ranges_;  // offset to size
};

}  // namespace topocoll
