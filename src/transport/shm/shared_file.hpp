#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace topocoll {

struct Unmapper {
  std::size_t bytes;
  void operator()(std::byte* start) const;
};
using Mapping = std::unique_ptr<std::byte, Unmapper>;

/// Memory that other processes of the same user can map. It has no name in any file system, so it needs no room in
/// /dev/shm, no other job can meet it, and it ends with its last user however that ends.
/// Failures throw std::system_error.
class SharedFile {
 public:
  /// What another process needs to open the file.
  struct Handle {
    int process = 0;
    int descriptor = -1;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
  };

  SharedFile();
  explicit SharedFile(const Handle& theirs);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  Handle handle() const;
  std::size_t size() const;
  void resize(std::size_t bytes) const;
  Mapping map(std::size_t offset, std::size_t bytes) const;
  /// Takes the pages now, near this process, so that a lack of memory is an error here and no signal later.
  void reserve(std::size_t offset, std::size_t bytes) const;
  void discard(std::size_t offset, std::size_t bytes) const;
  /// The next range that has pages, from this offset on. It starts beyond the file if there is none.
  std::pair<std::size_t, std::size_t> data_from(std::size_t offset) const;

 private:
  int descriptor_;
};

}  // namespace topocoll
