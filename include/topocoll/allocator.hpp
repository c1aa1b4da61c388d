#pragma once

#include <cstddef>
#include <limits>
#include <new>

namespace topocoll {

namespace detail {
constexpr std::size_t allocation_alignment = 64;
void* allocate(std::size_t bytes);
void deallocate(void* block) noexcept;
}  // namespace detail

/// Gives memory that the other ranks of the host can address, so that collectives need no intermediate copy.
/// Small blocks, and those made before the runtime starts, are ordinary memory.
template <class T>
struct Allocator {
  static_assert(alignof(T) <= detail::allocation_alignment);
  using value_type = T;

  Allocator() = default;
  template <class Other>
  Allocator(const Allocator<Other>& /*other*/) noexcept {}

  T* allocate(std::size_t count) {
    if (count > std::numeric_limits<std::size_t>::max() / sizeof(T)) throw std::bad_array_new_length();
    return static_cast<T*>(detail::allocate(count * sizeof(T)));
  }
  void deallocate(T* block, std::size_t /*count*/) noexcept { detail::deallocate(block); }

  bool operator==(const Allocator&) const = default;
};

}  // namespace topocoll
