#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace topocoll {

/// Buffer addresses may be null (MPI_BOTTOM), on which pointer arithmetic is undefined.
inline std::byte* displaced(const void* address, std::ptrdiff_t bytes) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(address) + bytes);  // NOLINT(*-int-to-ptr)
}

/// `count` runs of `length` bytes, `stride` apart.
struct Stripe {
  std::ptrdiff_t offset = 0;
  std::size_t length = 0;
  std::size_t count = 1;
  std::ptrdiff_t stride = 0;

  bool operator==(const Stripe&) const = default;
};

/// Where the bytes of a datatype lie, in the order in which they are packed.
class Stripes {
 public:
  Stripes() = default;
  explicit Stripes(Stripe only) { append(only); }

  /// Adds `count` copies of `part`, the first at `offset`. False if the list would grow beyond reason.
  bool repeat(const Stripes& part, std::ptrdiff_t offset, std::size_t count, std::ptrdiff_t stride);

  bool is_one_run() const { return list_.empty() || (list_.size() == 1 && list_.front().count == 1); }
  const std::vector<Stripe>& list() const { return list_; }

  /// Copies `count` elements, `extent` apart, to or from consecutive bytes.
  void pack(const std::byte* elements, std::size_t count, std::ptrdiff_t extent, std::byte* packed) const;
  void unpack(const std::byte* packed, std::size_t count, std::ptrdiff_t extent, std::byte* elements) const;

 private:
  void append(Stripe stripe);

  std::vector<Stripe> list_;
};

}  // namespace topocoll
