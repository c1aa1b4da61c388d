#pragma once

#include <vector>

#include "transport/shm/segment.hpp"
#include "transport/shm/shared_heap.hpp"

namespace topocoll::shm {

/// Reaches the buffers of the host's other ranks: through a mapping of their heap, or through the kernel.
class PeerMemory {
 public:
  PeerMemory(const Segment& segment, int rank);

  /// Describes a buffer of this rank to its peers.
  Locator locate(const std::byte* data, std::size_t bytes);

  /// Null if the buffer is not in the peer's heap, or that cannot be mapped.
  std::byte* map(int peer, const Locator& buffer, std::size_t bytes);

  bool read(int peer, const std::byte* theirs, std::byte* ours, std::size_t bytes) const;
  bool write(int peer, std::byte* theirs, const std::byte* ours, std::size_t bytes) const;

 private:
  struct PeerHeap {
    std::vector<Mapping> mappings;  // one for each size that the heap has had
    bool unreachable = false;
  };

  const Segment& segment_;
  RankHeader& header_;
  const SharedHeap& heap_;
  bool heap_is_published_ = false;
  std::vector<PeerHeap> heaps_;
};

}  // namespace topocoll::shm
