#include "runtime/calls/call_buffer.hpp"

#include <algorithm>

namespace topocoll {
namespace {

std::size_t elements_with_room(const Elements& block) {
  return block.room < block.bytes() ? block.room / block.type->size : block.count;
}

}  // namespace

void CallBuffer::lay_out() {
  if (std::ranges::all_of(blocks_, &Elements::is_direct)) {
    for (const Elements& block : blocks_)
      if (block.room > 0 && (!data_ || block.data() < data_)) data_ = block.data();
  } else {
    stage();
  }
  std::size_t end = 0;
  for (const Elements& block : blocks_) {
    const std::size_t offset = staged_ || block.room == 0 ? end : block.data() - data_;
    extents_.push_back({offset, block.room});
    end = offset + block.room;
    size_ = std::max(size_, end);
  }
}

void CallBuffer::stage() {
  size_ = 0;
  for (const Elements& block : blocks_) size_ += block.room;
  data_ = stage_.room_for(size_);
  staged_ = true;
}

void CallBuffer::pack() {
  std::byte* packed = data_;
  for (const Elements& block : blocks_) {
    block.type->pack(block.address, elements_with_room(block), packed);
    packed += block.room;
  }
}

void CallBuffer::unpack() {
  const std::byte* packed = data_;
  for (const Elements& block : blocks_) {
    block.type->unpack(packed, elements_with_room(block), block.address);
    packed += block.room;
  }
}

bool CallBuffer::uses(MPI_Datatype type) const {
  return staged_ && std::ranges::any_of(blocks_, [&](const Elements& block) { return block.type->handle == type; });
}

}  // namespace topocoll
