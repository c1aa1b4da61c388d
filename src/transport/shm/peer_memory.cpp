#include "transport/shm/peer_memory.hpp"

#include <system_error>
#include <utility>

#include <sys/uio.h>
#include <unistd.h>

namespace topocoll::shm {
namespace {

bool copy_by_kernel(decltype(&process_vm_readv) call, int process, const std::byte* theirs, const std::byte* ours,
                    std::size_t bytes) {
  const iovec local{const_cast<std::byte*>(ours), bytes};
  const iovec remote{const_cast<std::byte*>(theirs), bytes};
  return call(process, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(bytes);
}

}  // namespace

PeerMemory::PeerMemory(const Segment& segment, int rank)
    : segment_(segment), header_(segment.header(rank)), heap_(SharedHeap::of_process()), heaps_(segment.ranks()) {
  header_.process = getpid();
}

Locator PeerMemory::locate(const std::byte* data, std::size_t bytes) {
  const std::optional<std::size_t> offset = heap_.offset_of(data, bytes);
  if (offset && !std::exchange(heap_is_published_, true)) header_.heap = heap_.handle();
  return {const_cast<std::byte*>(data), offset.value_or(Locator::private_memory)};
}

std::byte* PeerMemory::map(int peer, const Locator& buffer, std::size_t bytes) {
  if (!buffer.is_shared()) return nullptr;
  PeerHeap& heap = heaps_[peer];
  if (heap.mappings.empty() || buffer.heap_offset + bytes > heap.mappings.back().get_deleter().bytes) {
    if (heap.unreachable) return nullptr;
    try {
      const SharedFile file(segment_.header(peer).heap);
      heap.mappings.push_back(file.map(0, file.size()));
    } catch (const std::system_error&) {
      heap.unreachable = true;
      return nullptr;
    }
  }
  return heap.mappings.back().get() + buffer.heap_offset;
}

bool PeerMemory::read(int peer, const std::byte* theirs, std::byte* ours, std::size_t bytes) const {
  return copy_by_kernel(process_vm_readv, segment_.header(peer).process, theirs, ours, bytes);
}

bool PeerMemory::write(int peer, std::byte* theirs, const std::byte* ours, std::size_t bytes) const {
  return copy_by_kernel(process_vm_writev, segment_.header(peer).process, theirs, ours, bytes);
}

}  // namespace topocoll::shm
