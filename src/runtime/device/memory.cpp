#include "runtime/device/waiting.hpp"
#include "topocoll/device.hpp"
#include "transport/device/modules.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

bool may_call_mpi() {
  int initialized = 0;
  int finalized = 0;
  PMPI_Initialized(&initialized);
  PMPI_Finalized(&finalized);
  if (!initialized || finalized) return false;
  int level = MPI_THREAD_SINGLE;
  int is_main = 0;
  PMPI_Query_thread(&level);
  PMPI_Is_thread_main(&is_main);
  return level == MPI_THREAD_MULTIPLE || is_main;
}

}  // namespace

void Stream::synchronize() const { may_call_mpi() ? await_stream(handle_) : gpu::driver().finish(handle_); }

int device_count() {
  gpu::Driver* const driver = gpu::driver_module().loaded;
  return driver ? driver->device_count() : 0;
}

void* detail::allocate_on_device(std::size_t bytes) {
  return bytes == 0 ? nullptr : gpu::driver().allocate(gpu::Space::device, bytes);
}

void detail::free_on_device(void* block) noexcept {
  gpu::driver_module().loaded->release(gpu::Space::device, static_cast<std::byte*>(block));
}

void detail::copy_with_device(void* target, const void* source, std::size_t bytes, Stream stream) {
  // A copy with pageable memory would wait for the stream by itself, and leave MPI standing.
  stream.synchronize();
  if (bytes == 0) return;
  gpu::driver().copy({static_cast<std::byte*>(target), static_cast<const std::byte*>(source), bytes}, stream.handle());
  gpu::driver().finish(stream.handle());
}

}  // namespace topocoll
