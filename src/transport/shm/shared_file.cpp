#include "transport/shm/shared_file.hpp"

#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace topocoll {
namespace {

void require_success(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

int open_foreign(const SharedFile::Handle& theirs) {
  const std::string path = fmt::format("/proc/{}/fd/{}", theirs.process, theirs.descriptor);
  struct stat status {};
  require_success(stat(path.c_str(), &status) == 0, "cannot find a peer's memory");
  // In another process namespace the path names something else.
  errno = ESRCH;
  require_success(status.st_dev == theirs.device && status.st_ino == theirs.inode, "cannot find a peer's memory");
  return open(path.c_str(), O_RDWR | O_CLOEXEC);
}

}  // namespace

void Unmapper::operator()(std::byte* start) const { munmap(start, bytes); }

SharedFile::SharedFile() : descriptor_(memfd_create("topocoll", MFD_CLOEXEC)) {
  require_success(descriptor_ >= 0, "cannot create shared memory");
  fchmod(descriptor_, S_IRUSR | S_IWUSR);
}

SharedFile::SharedFile(const Handle& theirs) : descriptor_(open_foreign(theirs)) {
  require_success(descriptor_ >= 0, "cannot open a peer's memory");
}

SharedFile::~SharedFile() { close(descriptor_); }

SharedFile::Handle SharedFile::handle() const {
  struct stat status {};
  fstat(descriptor_, &status);
  return {getpid(), descriptor_, status.st_dev, status.st_ino};
}

std::size_t SharedFile::size() const { return lseek(descriptor_, 0, SEEK_END); }

void SharedFile::resize(std::size_t bytes) const {
  // Passing the limit on file sizes would raise a signal.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  errno = EFBIG;
  require_success(bytes <= limit.rlim_cur && ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0,
                  "cannot size shared memory");
}

Mapping SharedFile::map(std::size_t offset, std::size_t bytes) const {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, static_cast<off_t>(offset));
  require_success(start != MAP_FAILED, "cannot map shared memory");
  return {static_cast<std::byte*>(start), Unmapper{bytes}};
}

void SharedFile::reserve(std::size_t offset, std::size_t bytes) const {
  require_success(TEMP_FAILURE_RETRY(fallocate(descriptor_, 0, offset, bytes)) == 0, "cannot fill shared memory");
}

void SharedFile::discard(std::size_t offset, std::size_t bytes) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(bytes));
}

std::pair<std::size_t, std::size_t> SharedFile::data_from(std::size_t offset) const {
  const off_t first = lseek(descriptor_, static_cast<off_t>(offset), SEEK_DATA);
  return {first, lseek(descriptor_, first, SEEK_HOLE)};
}

}  // namespace topocoll
