#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include <sys/mman.h>

#include "stand_in.hpp"

namespace stand_in {
namespace {

/// Device memory is mapped twice: out of bounds where the program sees it, and once more for us.
struct Allocation {
  std::size_t bytes;
  std::optional<int> device;
  std::shared_ptr<SharedFile> file;
  topocoll::Mapping visible;
  topocoll::Mapping hidden;
};

struct Allocations {
  std::mutex mutex;
  std::map<const std::byte*, Allocation> by_start;

  const Allocation* holding(const void* address) {
    auto next = by_start.upper_bound(static_cast<const std::byte*>(address));
    if (next == by_start.begin()) return nullptr;
    const auto& [start, allocation] = *std::prev(next);
    return address < start + allocation.bytes ? &allocation : nullptr;
  }
};

Allocations& allocations() {
  static auto& all = *new Allocations;  // the streams' thread outlives statics
  return all;
}

std::byte* add(Allocation allocation) {
  const std::scoped_lock lock(allocations().mutex);
  std::byte* const start = allocation.visible.get();
  allocations().by_start.emplace(start, std::move(allocation));
  return start;
}

}  // namespace

bool has_quirk(std::string_view name) {
  const char* const quirks = std::getenv("STAND_IN_GPU");
  return quirks && std::string_view(quirks).find(name) != std::string_view::npos;
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "The stand-in GPU FAILED. Expected: %s\n", what);
  std::abort();
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

std::byte* add_device_memory(const std::shared_ptr<SharedFile>& file, std::size_t offset, std::size_t bytes) {
  Allocation allocation{bytes, current_device(), file, file->map(offset, bytes), file->map(offset, bytes)};
  if (!has_quirk("open")) mprotect(allocation.visible.get(), bytes, PROT_NONE);
  return add(std::move(allocation));
}

std::byte* add_pinned_memory(std::size_t bytes) {
  const SharedFile file;
  file.resize(bytes);
  return add({bytes, std::nullopt, nullptr, file.map(0, bytes), {}});
}

void remove_memory(std::byte* start) {
  const std::scoped_lock lock(allocations().mutex);
  require(allocations().by_start.erase(start) == 1, "that only the start of a live allocation is given back");
}

std::optional<int> device_of(const void* address) {
  const std::scoped_lock lock(allocations().mutex);
  const Allocation* const allocation = allocations().holding(address);
  return allocation ? allocation->device : std::nullopt;
}

SharedFile::Handle handle_of(std::byte* start) {
  const std::scoped_lock lock(allocations().mutex);
  const auto found = allocations().by_start.find(start);
  require(found != allocations().by_start.end() && found->second.device,
          "that only the start of device memory is shared");
  return found->second.file->handle();
}

std::byte* reach(const void* address, std::size_t bytes, Reach from) {
  auto* const first = static_cast<std::byte*>(const_cast<void*>(address));
  const std::scoped_lock lock(allocations().mutex);
  const Allocation* const allocation = allocations().holding(address);
  require(allocation || from == Reach::any_memory, "that a kernel touches no pageable or freed memory");
  if (!allocation) return first;
  const std::size_t offset = first - allocation->visible.get();
  require(bytes <= allocation->bytes - offset, "a range within one allocation");
  require(!allocation->device || from == Reach::any_memory || allocation->device == current_device(),
          "that a kernel touches no other device's memory");
  return allocation->hidden ? allocation->hidden.get() + offset : first;
}

Invitation invite_to_file() {
  const auto* const file = new SharedFile;  // it must stay open for as long as anyone may come
  file->resize(std::size_t{1} << 32);
  const SharedFile::Handle handle = file->handle();
  Invitation invitation{};
  std::memcpy(invitation.data(), &handle, sizeof handle);
  return invitation;
}

std::shared_ptr<SharedFile> file_of(const Invitation& invitation) {
  SharedFile::Handle handle;
  std::memcpy(static_cast<void*>(&handle), invitation.data(), sizeof handle);
  return std::make_shared<SharedFile>(handle);
}

void meet(std::byte* counter, int ranks) {
  const std::atomic_ref arrivals(*reinterpret_cast<int*>(counter));
  const int all = (arrivals++ / ranks + 1) * ranks;
  while (arrivals < all) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

}  // namespace stand_in
