// Calls past 2 GiB on two ranks. They are all in place in one buffer, to spare time and memory.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>

#include "case.hpp"

namespace cases {
namespace {

constexpr int half_bytes = (1 << 30) + 4096;

/// Two halves, each a repeated stripe whose length shares no factor with any likely segment size.
class HugeBuffer {
 public:
  std::uint8_t* data() { return bytes_.get(); }

  void fill(int half, int start, int step) {
    each_stripe(half, start, step, [](void* at, const void* stripe, long length) { std::memcpy(at, stripe, length); });
  }

  void expect(int half, int start, int step, const std::string& what) {
    each_stripe(half, start, step, [&](const void* at, const void* stripe, long length) {
      require(std::memcmp(at, stripe, length) == 0, what);
    });
  }

 private:
  void each_stripe(long half, int start, int step, auto visit) {
    std::array<std::uint8_t, 65'521> stripe{};
    const long length = stripe.size();
    for (long i = 0; i < length; ++i) stripe[i] = static_cast<std::uint8_t>(start + step * (i + i / 256));
    for (long at = 0; at < half_bytes; at += length)
      visit(data() + half * half_bytes + at, stripe.data(), std::min(length, half_bytes - at));
  }

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would write all of it once more
  std::unique_ptr<std::uint8_t[]> bytes_ = std::make_unique_for_overwrite<std::uint8_t[]>(2L * half_bytes);
};

void huge() {
  require(size_of() == 2, "two ranks");
  const int rank = rank_in();
  HugeBuffer buffer;
  const auto expect_both = [&](int first, int second, int step, const std::string& what) {
    buffer.expect(0, first, step, what);
    buffer.expect(1, second, step, what);
  };

  for (const int half : {0, 1})
    if (rank == 0) buffer.fill(half, 1 + half, 1);
  MPI_Bcast(buffer.data(), half_bytes / 2, MPI_INT, 0, MPI_COMM_WORLD);
  expect_both(1, 2, 1, "a broadcast of over 2^29 ints");

  const std::array counts{half_bytes, half_bytes};
  MPI_Reduce_scatter(MPI_IN_PLACE, buffer.data(), counts.data(), MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD);
  buffer.expect(0, 2 + 2 * rank, 2, "a reduce-scatter whose counts sum past 2^31");

  MPI_Gather(rank == 0 ? MPI_IN_PLACE : buffer.data(), half_bytes, MPI_BYTE, buffer.data(), half_bytes, MPI_BYTE, 0,
             MPI_COMM_WORLD);
  if (rank == 0) expect_both(2, 4, 2, "a gather of over 2 GiB");

  const std::array displacements{0, half_bytes};
  buffer.fill(rank, 5 + rank, 3);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, buffer.data(), counts.data(), displacements.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  expect_both(5, 6, 3, "an allgatherv whose counts sum past 2^31");

#if MPI_VERSION >= 4
  MPI_Allreduce_c(MPI_IN_PLACE, buffer.data(), 2L * half_bytes, MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD);
  expect_both(10, 12, 6, "an allreduce of over 2^31 elements");
#endif
}

const Registration huge_cases{{"huge", huge}};

}  // namespace
}  // namespace cases
