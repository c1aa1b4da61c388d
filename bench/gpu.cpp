// The speed of calls on device memory, beside their targets: mpirun -n RANKS bench_gpu [MEBIBYTES]
// The ranks take the GPUs in turn. MEBIBYTES is for the kernels, and should be several times the GPU's cache.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <vector>

#include <fmt/core.h>

#include "runtime/device/backends/joining.hpp"
#include "runtime/device/streams.hpp"
#include "runtime/process.hpp"
#include "topology/byte_size.hpp"
#include "transport/device/modules.hpp"
#include "transport/exchange.hpp"

namespace {

using namespace topocoll;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The median, over batches, of the slowest rank's time for one run of `work`, which joins the stream.
double seconds_for(MPI_Comm comm, Stream stream, int runs, const std::function<void()>& work) {
  constexpr int batches = 7;
  std::vector<double> times;
  for (int batch = 0; batch <= batches; ++batch) {
    host().Barrier(comm);
    const double start = PMPI_Wtime();
    for (int run = 0; run < runs; ++run) work();
    stream.synchronize();
    const double seconds = std::ranges::max(allgather_values(PMPI_Wtime() - start, comm)) / runs;
    if (batch > 0) times.push_back(seconds);
  }
  std::ranges::sort(times);
  return times[batches / 2];
}

std::string_view verdict(bool is_met) { return is_met ? "met" : "MISSED"; }

/// On one rank, while the others leave the GPU alone.
void measure_kernels(Stream stream, std::size_t bytes) {
  gpu::Driver& driver = gpu::driver();
  DeviceArray<std::byte> memory(std::vector<std::byte>(3 * bytes));
  const gpu::Operands operands{memory.data(), memory.data() + bytes, memory.data() + 2 * bytes, bytes};
  const auto time = [&](int runs, const std::function<void()>& work) {
    return seconds_for(MPI_COMM_SELF, stream, runs, work);
  };
  const auto copy_of = [&](std::byte* target, std::size_t length) {
    return [=, &driver] { driver.copy({target, operands.left, length}, stream.handle()); };
  };
  const auto size = static_cast<double>(bytes);
  const double copy = time(10, copy_of(operands.target, bytes));
  fmt::print("Kernels on {}, counting bytes read and written. A copy moves {:.0f} GB/s; the target is 90% of that.\n",
             format_byte_size(bytes), 2 * size / copy / 1e9);

  using enum gpu::Scalar;
  const std::vector<std::pair<std::string_view, gpu::Reduction>> kernels{
      {"sum of float64", {Operator::sum, float64}},
      {"sum of float32", {Operator::sum, float32}},
      {"sum of float16", {Operator::sum, float16}},
      {"sum of bfloat16", {Operator::sum, bfloat16}},
      {"max of int8", {Operator::max, int8}},
      {"product of complex64", {Operator::prod, complex64}},
      {"minloc of int32", {Operator::minloc, int32_pair}}};
  for (const auto& kernel : kernels) {
    const double share = 1.5 * copy / time(10, [&] { driver.reduce(kernel.second, operands, stream.handle()); });
    fmt::print("  {:22}{:4.0f}%  {}\n", kernel.first, 100 * share, verdict(share >= 0.9));
  }

  std::byte* const pinned = driver.allocate(gpu::Space::pinned, bytes);
  const double launch = time(100, copy_of(operands.target, 8));
  fmt::print("\n[model.gpu]\nlaunch = \"{:.2f} us\"\ncompletion = \"{:.2f} us\"\n", launch * 1e6,
             std::max(0.0, time(1, copy_of(operands.target, 8)) - launch) * 1e6);
  fmt::print("memory_bandwidth = \"{:.4g} GB/s\"\nhost_bandwidth = \"{:.4g} GB/s\"\n", size / copy / 1e9,
             size / time(2, copy_of(pinned, bytes)) / 1e9);
  driver.release(gpu::Space::pinned, pinned);
}

class AllreduceBench {
 public:
  AllreduceBench(Stream stream, std::size_t bytes)
      : stream_(stream), in_(std::vector(bytes / sizeof(float), 1.0F)), out_(in_.size()) {}

  void compare_backends() {
    std::vector<std::string_view> backends = prepare_backends(world_);
    backends.insert(backends.end(), {"staged", "auto"});
    if (is_first_)
      fmt::print(
          "\nAllreduce of float32 on {} ranks, and its speed-up over mpi. Where ranks share a GPU and mpi goes\n"
          "through host memory, the target for auto is 5 from 1 MiB on.\n",
          size_of(MPI_COMM_WORLD));
    for (std::size_t bytes = 256; bytes <= in_.size() * sizeof(float); bytes *= bytes < mebibyte ? 64 : 4) {
      const double on_mpi = time("mpi", bytes);
      for (const std::string_view backend : backends) {
        const double seconds = backend == "mpi" ? on_mpi : time(backend, bytes);
        if (is_first_)
          fmt::print("  {:>8}  {:10}{:10.1f} us{:7.2f}  {}\n", format_byte_size(bytes), backend, seconds * 1e6,
                     on_mpi / seconds, backend == "auto" && bytes >= mebibyte ? verdict(on_mpi / seconds >= 5) : "");
      }
    }
    if (std::ranges::count(backends, "nccl") > 0) compare_with_plain_nccl();
  }

 private:
  static int runs_for(std::size_t bytes) { return bytes < mebibyte ? 20 : 3; }

  double time(std::string_view backend, std::size_t bytes) {
    const auto count = static_cast<MPI_Count>(bytes / sizeof(float));
    const Arguments sum{
        Collective::allreduce, {in_.data(), count, MPI_FLOAT}, {out_.data(), count, MPI_FLOAT}, MPI_SUM};
    impose_backend(world_, backend);
    out_.upload(std::vector(out_.size(), 0.0F));
    const double seconds = seconds_for(MPI_COMM_WORLD, stream_, runs_for(bytes),
                                       [&] { serve_on_stream(&world_, MPI_COMM_WORLD, sum, stream_); });
    if (std::ranges::count(out_.download(), static_cast<float>(size_of(MPI_COMM_WORLD))) != count)
      throw std::runtime_error(fmt::format("{} gives a wrong sum", backend));
    return seconds;
  }

  void compare_with_plain_nccl() {
    const std::unique_ptr<gpu::NcclTeam> team = join_nccl(MPI_COMM_WORLD, MPI_COMM_WORLD);
    if (is_first_) fmt::print("\nThe same through topocoll's nccl and straight on NCCL.\n");
    for (const std::size_t bytes : {std::size_t{8}, mebibyte}) {
      const gpu::NcclCall sum{gpu::NcclCall::Kind::allreduce,
                              reinterpret_cast<std::byte*>(in_.data()),
                              reinterpret_cast<std::byte*>(out_.data()),
                              bytes,
                              0,
                              {Operator::sum, gpu::Scalar::float32}};
      const double plain = seconds_for(MPI_COMM_WORLD, stream_, runs_for(bytes), [&] {
        team->launch({&sum, 1}, stream_.handle());
      });
      const double ours = time("nccl", bytes);
      if (is_first_) fmt::print("  {:>8}{:10.1f} us{:10.1f} us\n", format_byte_size(bytes), ours * 1e6, plain * 1e6);
    }
  }

  CommunicatorState& world_ = *state_of(MPI_COMM_WORLD);
  bool is_first_ = rank_in(MPI_COMM_WORLD) == 0;
  Stream stream_;
  DeviceArray<float> in_;
  DeviceArray<float> out_;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const std::size_t bytes = std::max(1L, argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256) * mebibyte;
    start_process();
    if (device_count() == 0 || !running_job()) throw std::runtime_error("no GPU is available, or topocoll is disabled");
    const gpu::OnDevice on_device(rank_in(MPI_COMM_WORLD) % device_count());
    const Stream stream = gpu::driver().make_stream();
    if (rank_in(MPI_COMM_WORLD) == 0) measure_kernels(stream, bytes);
    host().Barrier(MPI_COMM_WORLD);
    AllreduceBench(stream, std::max(bytes / 4, mebibyte)).compare_backends();
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_gpu: {}\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
