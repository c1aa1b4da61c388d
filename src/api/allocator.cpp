#include "topocoll/allocator.hpp"

#include "runtime/process.hpp"
#include "transport/shm/shared_heap.hpp"

namespace topocoll::detail {

void* allocate(std::size_t bytes) {
  void* const shared = allocate_shared(bytes);
  return shared ? shared : ::operator new (bytes, std::align_val_t{allocation_alignment});
}

void deallocate(void* block) noexcept {
  if (!SharedHeap::of_process().release(block)) ::operator delete (block, std::align_val_t{allocation_alignment});
}

}  // namespace topocoll::detail
