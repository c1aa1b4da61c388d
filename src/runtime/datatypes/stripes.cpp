#include "runtime/datatypes/stripes.hpp"

#include <cstring>
#include <optional>

namespace topocoll {
namespace {

constexpr std::size_t most_stripes = std::size_t{1} << 16;

std::ptrdiff_t times(std::size_t count, std::ptrdiff_t stride) { return static_cast<std::ptrdiff_t>(count) * stride; }

Stripe simplified(Stripe stripe) {
  if (stripe.count > 1 && stripe.stride != static_cast<std::ptrdiff_t>(stripe.length)) return stripe;
  return {stripe.offset, stripe.length * stripe.count};
}

/// `count` copies of the list as one stripe, if they make one.
std::optional<Stripe> as_one_stripe(const std::vector<Stripe>& list, std::size_t count, std::ptrdiff_t stride) {
  if (list.size() != 1) return std::nullopt;
  const Stripe& only = list.front();
  if (only.count == 1) return simplified({only.offset, only.length, count, stride});
  if (count > 1 && times(only.count, only.stride) != stride) return std::nullopt;
  return Stripe{only.offset, only.length, only.count * count, only.stride};
}

/// With its length known to the compiler, a short run is one load and one store.
template <bool packs, std::size_t known_length>
void copy_runs(Stripe stripe, std::byte* first, std::byte* packed) {
  const std::size_t length = known_length > 0 ? known_length : stripe.length;
  for (std::size_t run = 0; run < stripe.count; ++run, packed += length) {
    std::byte* const scattered = first + times(run, stripe.stride);
    std::memcpy(packs ? packed : scattered, packs ? scattered : packed, length);
  }
}

template <bool packs>
std::byte* copy_stripe(const Stripe& stripe, std::byte* element, std::byte* packed) {
  std::byte* const first = displaced(element, stripe.offset);
  switch (stripe.length) {
    case 1: copy_runs<packs, 1>(stripe, first, packed); break;
    case 2: copy_runs<packs, 2>(stripe, first, packed); break;
    case 4: copy_runs<packs, 4>(stripe, first, packed); break;
    case 8: copy_runs<packs, 8>(stripe, first, packed); break;
    case 12: copy_runs<packs, 12>(stripe, first, packed); break;
    case 16: copy_runs<packs, 16>(stripe, first, packed); break;
    default: copy_runs<packs, 0>(stripe, first, packed);
  }
  return packed + stripe.count * stripe.length;
}

template <bool packs>
void copy_elements(const std::vector<Stripe>& list, std::byte* elements, std::size_t count, std::ptrdiff_t extent,
                   std::byte* packed) {
  if (const std::optional<Stripe> all = as_one_stripe(list, count, extent)) {
    copy_stripe<packs>(*all, elements, packed);
    return;
  }
  for (std::size_t element = 0; element < count; ++element)
    for (const Stripe& stripe : list)
      packed = copy_stripe<packs>(stripe, displaced(elements, times(element, extent)), packed);
}

}  // namespace

bool Stripes::repeat(const Stripes& part, std::ptrdiff_t offset, std::size_t count, std::ptrdiff_t stride) {
  if (count == 0 || part.list_.empty()) return true;
  if (std::optional<Stripe> all = as_one_stripe(part.list_, count, stride)) {
    all->offset += offset;
    append(*all);
    return list_.size() <= most_stripes;
  }
  if (count > most_stripes || list_.size() + count * part.list_.size() > most_stripes) return false;
  for (std::size_t copy = 0; copy < count; ++copy)
    for (Stripe stripe : part.list_) {
      stripe.offset += offset + times(copy, stride);
      append(stripe);
    }
  return true;
}

void Stripes::append(Stripe stripe) {
  if (stripe.length == 0) return;
  if (!list_.empty() && stripe.count == 1) {
    Stripe& last = list_.back();
    const std::ptrdiff_t distance = stripe.offset - last.offset;
    if (last.count == 1 && distance == static_cast<std::ptrdiff_t>(last.length)) {
      last.length += stripe.length;
      return;
    }
    if (last.length == stripe.length && (last.count == 1 || distance == times(last.count, last.stride))) {
      if (last.count++ == 1) last.stride = distance;
      return;
    }
  }
  list_.push_back(stripe);
}

void Stripes::pack(const std::byte* elements, std::size_t count, std::ptrdiff_t extent, std::byte* packed) const {
  if (count > 0) copy_elements<true>(list_, const_cast<std::byte*>(elements), count, extent, packed);
}

void Stripes::unpack(const std::byte* packed, std::size_t count, std::ptrdiff_t extent, std::byte* elements) const {
  if (count > 0) copy_elements<false>(list_, elements, count, extent, const_cast<std::byte*>(packed));
}

}  // namespace topocoll
