#include <algorithm>
#include <random>

#include "gpu_case.hpp"
#include "transport/device/stock.hpp"

namespace cases {
namespace {

namespace gpu = topocoll::gpu;

topocoll::Stream stream_of_calls;

bool stays_on_host() {
  static std::minstd_rand random(rank_in() + 1);
  const long hosts = option("hosts", 0);
  return hosts == 1 ? rank_in() > 0 : hosts == 2 && random() % 3 == 0;
}

/// MPI's own calls must be over when they return, so after those the contents come back on a stream that follows
/// nothing.
Lodging lodge_on_device(void* data, std::size_t bytes) {
  gpu::Driver& driver = gpu::driver();
  if (bytes == 0 || stays_on_host()) return {data, [] { stream_of_calls.synchronize(); }};
  gpu::Stock& stock = gpu::Stock::of(driver.current_device());
  const auto block = std::make_shared<gpu::Stock::Block>(stock.take(gpu::Space::device, bytes));
  driver.copy({block->get(), static_cast<std::byte*>(data), bytes}, stream_of_calls.handle());
  const topocoll::Stream back = option("streams", 0) ? stream_of_calls : stock.copy_stream();
  return {block->get(), [=] {
            // A rank that had no data in the call has not waited for the copy above.
            if (back.handle() != stream_of_calls.handle()) stream_of_calls.synchronize();
            gpu::driver().copy({static_cast<std::byte*>(data), block->get(), bytes}, back.handle());
            back.synchronize();
          }};
}

void on_gpus() {
  const int present = topocoll::device_count();
  require(present > 0, "a GPU");
  gpu::driver().enter(rank_in() % std::min(present, static_cast<int>(option("gpus", present))));
  if (option("streams", 0)) stream_of_calls = gpu::driver().make_stream();
  lodge = lodge_on_device;
}

/// Those that were built.
void modules_load() {
  const auto check = [](const auto& module) {
    require(module.loaded || module.why_not.find("libtopocoll_n") != std::string::npos, "no " + module.why_not);
  };
  check(gpu::driver_module());
  check(gpu::nccl_module());
  check(gpu::nvshmem_module());
  require(!gpu::driver().device_of(&check), "that the stack is host memory");
}

const Registration lodging_cases{{"on_gpus", on_gpus}, {"modules_load", modules_load}};

}  // namespace

topocoll::Stream test_stream() { return stream_of_calls; }

}  // namespace cases

// With --streams, the common cases' blocking collectives become calls on the stream.
namespace {

using topocoll::Collective;
using Count = int;
using Displacement = int;

const topocoll::Varying* arrays(const topocoll::Varying& varying) { return &varying; }

int on_test_stream(const topocoll::Arguments& arguments, MPI_Comm comm) {
  const int result = serve_on_stream(topocoll::state_of(comm), comm, arguments, cases::test_stream());
  if (arguments.collective == Collective::barrier) cases::test_stream().synchronize();
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define TOPOCOLL_COLLECTIVE(blocking, non_blocking, parameters, names, ...)                           \
  extern "C" int MPI_##blocking parameters {                                                          \
    return cases::option("streams", 0) ? on_test_stream({__VA_ARGS__}, comm) : PMPI_##blocking names; \
  }
TOPOCOLL_COLLECTIVE(Barrier, Ibarrier, (MPI_Comm comm), (comm), Collective::barrier)
#include "pmpi/collectives.inc"
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
