#include "transport/shm/segment.hpp"

#include <algorithm>
#include <bit>

namespace topocoll::shm {
namespace {

constexpr std::size_t pool_budget_of_host = std::size_t{1} << 30;
constexpr std::size_t slot_budget_of_rank = std::size_t{1} << 20;
constexpr std::size_t usual_slot = 512;
/// An odd number of line pairs spreads the flags over the cache's sets.
constexpr std::size_t largest_slot = 25 * line_pair;
constexpr std::size_t largest_page = std::size_t{64} << 10;

std::size_t cells_for(int ranks, std::size_t l2_bytes) {
  const std::size_t wanted = std::clamp<std::size_t>(8 * l2_bytes / cell_bytes, 64, 256);
  return std::bit_floor(std::clamp<std::size_t>(pool_budget_of_host / ranks / cell_bytes, 16, wanted));
}

}  // namespace

Segment::Segment(int ranks, std::size_t l2_bytes)
    : ranks_(ranks),
      cells_(cells_for(ranks, l2_bytes)),
      // With fewer, a cell would still be in its reader's L2 cache when it is written again.
      hot_cells_(std::clamp<std::size_t>(2 * l2_bytes / cell_bytes, 16, cells_)),
      // A receiver that is late can hold up half of the pool at most.
      slots_(std::bit_floor(std::clamp<std::size_t>(slot_budget_of_rank / ranks / usual_slot, 4, cells_ / 2))),
      slot_bytes_(std::clamp(slot_budget_of_rank / ranks / slots_ / line_pair * line_pair, line_pair, largest_slot)),
      pool_offset_((sizeof(RankHeader) + ranks * mailbox_bytes() + largest_page - 1) / largest_page * largest_page) {}

}  // namespace topocoll::shm
