// The calls from inside kernels, at each scope. It needs a GPU. Usage: gpu_kernel_calls ipc|nvshmem
#include <cstdio>
#include <string_view>

#include "topocoll/device.hpp"
#include "topocoll/kernel.cuh"
#include "window_exercise.hpp"

namespace kernel = topocoll::kernel;

template <class Scope>
__global__ void exercise(kernel::Handle window, int first_step, int steps, int* faults) {
  atomicAdd(faults, window_exercise::run(window, Scope{}, first_step, steps));
}

int count_faults(topocoll::Fabric fabric) {
  constexpr int steps = 3;
  const kernel::Window window(MPI_COMM_WORLD, window_exercise::bytes, window_exercise::signals, fabric);
  topocoll::DeviceArray<int> faults(std::vector{0});
  exercise<kernel::Thread><<<1, 1>>>(window.handle(), 1, steps, faults.data());
  exercise<kernel::Warp><<<1, 32>>>(window.handle(), 1 + steps, steps, faults.data());
  exercise<kernel::Block><<<1, dim3(16, 4, 2)>>>(window.handle(), 1 + 2 * steps, steps, faults.data());
  if (const cudaError_t error = cudaGetLastError()) throw std::runtime_error(cudaGetErrorString(error));
  return faults.download().front();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    if (topocoll::device_count() == 0) throw std::runtime_error("no GPU is available");
    cudaSetDevice(rank % topocoll::device_count());
    const bool on_nvshmem = argc > 1 && argv[1] == std::string_view("nvshmem");
    if (count_faults(on_nvshmem ? topocoll::Fabric::nvshmem : topocoll::Fabric::ipc) > 0)
      throw std::runtime_error("wrong words");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "FAILED on rank %d: %s\n", rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
