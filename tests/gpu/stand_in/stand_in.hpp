#pragma once

#include <functional>
#include <string_view>

#include "transport/device/driver.hpp"
#include "transport/shm/shared_file.hpp"

// A module that stands in for CUDA, NCCL and NVSHMEM, and is as strict as they are allowed to be. The host cannot touch
// its memory, its streams run late on a thread, and any misuse ends the process.
//
// STAND_IN_GPU lists quirks:
//   open       the host can touch device memory, as a GPU-aware MPI or a test's own threads must
//   half_ipc   odd devices cannot open others' memory
//   no_nccl    NCCL fails to start on device 1
namespace stand_in {

using topocoll::SharedFile;
using namespace topocoll::gpu;

constexpr int device_count = 8;

bool has_quirk(std::string_view name);
void require(bool holds, const char* what);
int& current_device();

/// Makes a part of a file device memory, and gives its address.
std::byte* add_device_memory(const std::shared_ptr<SharedFile>& file, std::size_t offset, std::size_t bytes);
std::byte* add_pinned_memory(std::size_t bytes);
void remove_memory(std::byte* start);
std::optional<int> device_of(const void* address);
SharedFile::Handle handle_of(std::byte* start);

enum class Reach { any_memory, from_kernels };
/// Where the stand-in itself finds a range, which must lie within one live allocation.
std::byte* reach(const void* address, std::size_t bytes, Reach from);

/// `work` is tried until it gives true.
void enqueue(StreamHandle stream, std::function<bool()> work);
StreamHandle make_stream();
bool is_idle(StreamHandle stream);
void require_current(StreamHandle stream);

/// On addresses from `reach`.
void reduce_now(Reduction reduction, const Operands& operands);

/// A file that all who have the invitation open.
Invitation invite_to_file();
std::shared_ptr<SharedFile> file_of(const Invitation& invitation);
/// Blocks until all ranks have come here as often, without calling MPI. The counter starts at 0.
void meet(std::byte* counter, int ranks);

}  // namespace stand_in
