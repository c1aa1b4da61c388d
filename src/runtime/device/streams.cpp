#include "runtime/device/streams.hpp"

#include <stdexcept>

namespace topocoll {
namespace {

[[noreturn]] void refuse_without_device() { throw std::runtime_error("no GPU is available"); }

}  // namespace

void Stream::synchronize() const { refuse_without_device(); }
int device_count() { return 0; }
void* detail::allocate_on_device(std::size_t /*bytes*/) { refuse_without_device(); }
void detail::free_on_device(void* /*block*/) noexcept {}
void detail::copy_with_device(void* /*target*/, const void* /*source*/, std::size_t /*bytes*/, Stream /*stream*/) {
  refuse_without_device();
}

int serve_on_stream(CommunicatorState* /*communicator*/, MPI_Comm /*comm*/, const Arguments& /*arguments*/,
                    Stream /*stream*/) {
  refuse_without_device();
}

int transfer_on_stream(CommunicatorState* /*communicator*/, MPI_Comm /*comm*/,
                       std::span<const StreamTransfer> /*transfers*/, Stream /*stream*/) {
  refuse_without_device();
}

std::vector<std::string_view> prepare_backends(CommunicatorState& /*communicator*/) { return {}; }
void impose_backend(CommunicatorState& /*communicator*/, std::string_view /*name*/) { refuse_without_device(); }

}  // namespace topocoll
