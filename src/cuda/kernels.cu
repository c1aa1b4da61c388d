#include <algorithm>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda/kernels.hpp"
#include "transport/device/elementwise.hpp"

namespace topocoll::gpu {
namespace {

constexpr unsigned block_threads = 256;
constexpr std::size_t most_blocks = std::size_t{1} << 20;

template <Operator op, class T>
__global__ void __launch_bounds__(block_threads) reduction_kernel(Operands operands) {
  reduce_share<op, T>(operands, std::size_t{blockIdx.x} * block_threads + threadIdx.x,
                      std::size_t{gridDim.x} * block_threads);
}

struct CudaKernels {
  using Float16 = __half;
  using BFloat16 = __nv_bfloat16;

  /// One Pack for each thread keeps enough loads in flight to fill the memory's bandwidth.
  template <Operator op, class T>
  static void run(const Operands& operands, cudaStream_t stream) {
    const auto blocks =
        static_cast<unsigned>(std::min(operands.bytes / (block_threads * sizeof(Pack)) + 1, most_blocks));
    reduction_kernel<op, T><<<blocks, block_threads, 0, stream>>>(operands);
  }
};

}  // namespace

void launch_reduction(Reduction reduction, const Operands& operands, StreamHandle stream) {
  KernelTable<CudaKernels>::run(reduction, operands, stream);
}

}  // namespace topocoll::gpu
