#include "runtime/device/footprint.hpp"

#include <algorithm>
#include <limits>

namespace topocoll {
namespace {

constexpr std::size_t largest_pitch = std::numeric_limits<int>::max();

/// In any order, so a negative stride becomes a positive one.
void add_runs(std::vector<Band>& bands, std::byte* first, std::size_t bytes, std::size_t count, std::ptrdiff_t stride) {
  const auto pitch = static_cast<std::size_t>(std::abs(stride));
  const Band band{displaced(first, std::min<std::ptrdiff_t>(stride, 0) * static_cast<std::ptrdiff_t>(count - 1)), bytes,
                  count, pitch};
  if (count == 1 || pitch <= bytes)
    bands.push_back({band.start, (count - 1) * pitch + bytes});
  else if (pitch <= largest_pitch)
    bands.push_back(band);
  else
    for (std::size_t run = 0; run < count; ++run) bands.push_back({band.start + run * pitch, bytes});
}

/// Each band runs along the longer of the two: the elements, or the stripe.
void add_stripe(std::vector<Band>& bands, const Elements& block, std::size_t count, const Stripe& stripe) {
  const bool along_elements = count >= stripe.count;
  const std::ptrdiff_t between = along_elements ? stripe.stride : block.type->extent;
  for (std::size_t index = 0; index < std::min(count, stripe.count); ++index)
    add_runs(bands, displaced(block.address, stripe.offset + static_cast<std::ptrdiff_t>(index) * between),
             stripe.length, std::max(count, stripe.count), along_elements ? block.type->extent : stripe.stride);
}

}  // namespace

Footprint::Footprint(const CallBuffer& buffer) {
  if (buffer.size() == 0) return;
  if (buffer.blocks().empty()) bands.push_back({buffer.data(), buffer.size()});
  for (const Elements& block : buffer.blocks()) {
    const Datatype& type = *block.type;
    const std::size_t bytes = std::min(block.room, block.bytes());
    if (bytes == 0) continue;
    const std::size_t count = (bytes + type.size - 1) / type.size;
    if (type.is_contiguous(count)) {
      bands.push_back({block.data(), bytes});
    } else if (type.stripes) {
      for (const Stripe& stripe : type.stripes->list()) add_stripe(bands, block, count, stripe);
    } else {
      add_runs(bands, block.data(), type.data_end - type.data_start, count, type.extent);
    }
    covers_gaps |= !type.is_contiguous(count) && (!type.stripes || bytes % type.size != 0);
  }
}

const std::byte* first_byte_of(const CallBuffer& buffer) {
  if (buffer.size() == 0) return nullptr;
  if (!buffer.is_staged()) return buffer.data();
  const auto block = std::ranges::find_if(buffer.blocks(), [](const Elements& some) { return some.bytes() > 0; });
  return block == buffer.blocks().end() ? nullptr : block->data();
}

}  // namespace topocoll
