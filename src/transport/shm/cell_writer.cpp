#include "transport/shm/cell_writer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>

#include "transport/copy.hpp"
#include "transport/shm/segment.hpp"

namespace topocoll::shm {
namespace {

constexpr std::size_t largest_untimed_write = 2048;
constexpr unsigned writes_per_timing = 3;
constexpr unsigned writes_per_trial = 11 * writes_per_timing;
constexpr unsigned questions_per_probe = 16;
/// The reader pays for streaming too, as it then finds the data in memory and not in a cache.
constexpr double streaming_handicap = 1.5;

}  // namespace

bool CellWriter::Record::streaming_is_faster() const {
  return seconds_per_byte[1] * streaming_handicap < seconds_per_byte[0];
}

CellWriter::Record& CellWriter::record_for(std::size_t bytes) {
  static_assert(largest_untimed_write << std::tuple_size_v<decltype(records_)> == cell_bytes);
  return records_[std::bit_width((bytes - 1) / (2 * largest_untimed_write))];
}

bool CellWriter::has_distant_readers(std::size_t fragment_bytes) {
  Record& record = record_for(fragment_bytes);
  return record.writes < writes_per_timing || record.streaming_is_faster() ||
         ++record.questions % questions_per_probe == 0;
}

void CellWriter::write(std::byte* cell, const std::byte* data, std::size_t bytes) {
  if (bytes <= largest_untimed_write) return copy_bytes(cell, data, bytes);
  Record& record = record_for(bytes);
  const bool streams = record.streaming_is_faster() != (++record.writes % writes_per_trial == 0);
  const auto copy = streams ? stream_bytes : copy_bytes;
  if (record.writes % writes_per_timing != 0) return copy(cell, data, bytes);

  const auto start = std::chrono::steady_clock::now();
  copy(cell, data, bytes);
  std::atomic_thread_fence(std::memory_order_seq_cst);  // the clock would not wait for the stores
  const double rate =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(bytes);
  // An interrupt or a page fault must not outweigh many good writes.
  double& estimate = record.seconds_per_byte[streams ? 1 : 0];
  estimate = estimate == 0 ? rate : (estimate + std::min(rate, 2 * estimate)) / 2;
}

}  // namespace topocoll::shm
