#include "buffer.hpp"

#include <algorithm>

namespace cases {

Buffer::Buffer(const std::vector<long>& block_words, std::size_t layout, Spacing spacing, bool mixed_layouts) {
  for (const long words : block_words) {
    const Layout& chosen = layouts()[(layout + (mixed_layouts ? blocks_.size() : 0)) % layouts().size()];
    blocks_.push_back({&chosen, words / chosen.words(), 0});
  }
  place_blocks(spacing);

  long highest = 0;
  for (const Block& block : blocks_) {
    lowest_ = std::min(lowest_, block.lowest());
    highest = std::max(highest, block.highest());
    types_.push_back(block.layout->type);
    counts_.push_back(block.elements);
    displacements_.push_back(spacing == Spacing::by_bytes ? block.origin * long{sizeof(Word)}
                                                          : block.origin / block.layout->extent);
  }
  constexpr long guard_words = 32;
  lowest_ -= guard_words;
  memory_.assign(highest + guard_words - lowest_, 0xdeadbeef);
  expected_ = memory_;
}

// Where the call takes displacements, the blocks lie in reverse order with gaps between them.
void Buffer::place_blocks(Spacing spacing) {
  long next = 0;
  if (spacing == Spacing::adjacent) {
    for (Block& block : blocks_) {
      block.origin = next;
      next += block.elements * block.layout->extent;
    }
    return;
  }
  for (std::size_t i = blocks_.size(); i-- > 0;) {
    Block& block = blocks_[i];
    if (spacing == Spacing::by_extents) {
      block.origin = next;
      next += (block.elements + 1) * block.layout->extent;
    } else {
      block.origin = std::max(next - block.lowest(), 0L);
      next = block.highest() + 2;
    }
  }
}

long Buffer::first_wrong_word() const {
  return std::mismatch(memory_.begin(), memory_.end(), expected_.begin()).first - memory_.begin() + lowest_;
}

long Buffer::Block::lowest() const {
  return origin + std::min(0L, elements * layout->extent) + std::ranges::min(layout->offsets);
}

long Buffer::Block::highest() const {
  return origin + std::max(0L, elements * layout->extent) + std::ranges::max(layout->offsets);
}

}  // namespace cases
