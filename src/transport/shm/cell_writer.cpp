#include "transport/shm/cell_writer.hpp"

#include <algorithm>
#include <chrono>

#include "transport/copy.hpp"

namespace topocoll::shm {
namespace {

constexpr std::size_t smallest_timed_write = std::size_t{8} << 10;
constexpr unsigned writes_per_trial = 32;
/// The reader pays for streaming too, as it then finds the data in memory and not in a cache.
constexpr double streaming_handicap = 2.2;

}  // namespace

void CellWriter::write(std::byte* cell, const std::byte* data, std::size_t bytes) {
  if (bytes < smallest_timed_write) return copy_bytes(cell, data, bytes);
  const bool streaming_is_faster = seconds_per_byte_[1] * streaming_handicap < seconds_per_byte_[0];
  const bool streams = streaming_is_faster != (++writes_ % writes_per_trial == 0);
  const auto start = std::chrono::steady_clock::now();
  (streams ? stream_bytes : copy_long)(cell, data, bytes);
  const double rate =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(bytes);
  // An interrupt or a page fault must not outweigh many good writes.
  double& estimate = seconds_per_byte_[streams ? 1 : 0];
  estimate = estimate == 0 ? rate : (estimate + std::min(rate, 2 * estimate)) / 2;
}

}  // namespace topocoll::shm
