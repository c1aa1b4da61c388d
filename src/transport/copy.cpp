#include "transport/copy.hpp"

#include <algorithm>
#include <cstdint>

// Highway compiles the rest of this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transport/copy.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace topocoll::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <bool streams>
void copy_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t line = 64;
  const hn::CappedTag<std::uint64_t, line / sizeof(std::uint64_t)> lanes;
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, head);
  std::size_t at = head;
  for (; at + line <= bytes; at += line) {
    if (at + prefetch_distance < bytes) {
      __builtin_prefetch(from + at + prefetch_distance);
      if (!streams) __builtin_prefetch(to + at + prefetch_distance, 1);
    }
    for (std::size_t part = 0; part < line; part += hn::Lanes(lanes) * sizeof(std::uint64_t)) {
      const auto words = hn::LoadU(lanes, reinterpret_cast<const std::uint64_t*>(from + at + part));
      auto* const target = reinterpret_cast<std::uint64_t*>(to + at + part);
      streams ? hn::Stream(words, lanes, target) : hn::Store(words, lanes, target);
    }
  }
  std::memcpy(to + at, from + at, bytes - at);
  if (streams) hwy::FlushStream();
}

inline void copy_cached(std::byte* to, const std::byte* from, std::size_t bytes) { copy_lines<false>(to, from, bytes); }
inline void copy_streaming(std::byte* to, const std::byte* from, std::size_t bytes) {
  copy_lines<true>(to, from, bytes);
}

}  // namespace topocoll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace topocoll {

HWY_EXPORT(copy_cached);
HWY_EXPORT(copy_streaming);

void copy_long(std::byte* to, const std::byte* from, std::size_t bytes) {
  HWY_DYNAMIC_DISPATCH(copy_cached)(to, from, bytes);
}

void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  HWY_DYNAMIC_DISPATCH(copy_streaming)(to, from, bytes);
}

}  // namespace topocoll
#endif
