// What differs between a CPU and a GPU. A program that includes this is for GPUs if nvcc compiles it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <topocoll/topocoll.hpp>

#ifdef __CUDACC__

#include <algorithm>
#include <stdexcept>

#define EVERYWHERE __host__ __device__

template <class T>
using Array = topocoll::DeviceArray<T>;

template <class Body>
__global__ void for_each_kernel(std::size_t count, Body body) {
  for (std::size_t index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x)
    body(index);
}

template <class Term>
__global__ void sum_kernel(std::size_t count, Term term, double* total) {
  double sum = 0;
  for (std::size_t index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x)
    sum += term(index);
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

/// One of the node's GPUs. All its work goes on one stream, and only `fetch` and `finish` wait for that.
class Processor {
 public:
  explicit Processor(const topocoll::Communicator& world) {
    const int seat = world.split(topocoll::Locality::node).rank();
    if (topocoll::device_count() == 0) throw std::runtime_error("there is no GPU");
    check(cudaSetDevice(seat % topocoll::device_count()));
    check(cudaStreamCreate(&stream_));
  }
  Processor(const Processor&) = delete;
  ~Processor() { cudaStreamDestroy(stream_); }

  cudaStream_t stream() const { return stream_; }
  auto calls(const topocoll::Communicator& world) const { return world.on(stream_); }

  template <class T>
  Array<T> array(const std::vector<T>& values) const {
    return Array<T>(values, stream_);
  }
  std::vector<double> fetch(const Array<double>& values) const { return values.download(stream_); }
  void finish() const { topocoll::Stream(stream_).synchronize(); }

  template <class Body>
  void for_each(std::size_t count, Body body) const {
    for_each_kernel<<<blocks_for(count), block_size, 0, stream_>>>(count, body);
    check(cudaGetLastError());
  }
  template <class Term>
  void sum(std::size_t count, Term term, double* total) const {
    check(cudaMemsetAsync(total, 0, sizeof(double), stream_));
    sum_kernel<<<blocks_for(count), block_size, 0, stream_>>>(count, term, total);
    check(cudaGetLastError());
  }

 private:
  static constexpr unsigned block_size = 256;
  static unsigned blocks_for(std::size_t count) { return std::min<std::size_t>(count / block_size + 1, 2048); }
  static void check(cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
  }

  cudaStream_t stream_ = nullptr;
};

#else

#define EVERYWHERE

template <class T>
using Array = std::vector<T>;

/// This rank's core.
struct Processor {
  explicit Processor(const topocoll::Communicator& /*world*/) {}

  // NOLINTBEGIN(readability-convert-member-functions-to-static): a GPU's have state
  topocoll::Communicator calls(const topocoll::Communicator& world) const { return world; }

  template <class T>
  Array<T> array(const std::vector<T>& values) const {
    return values;
  }
  std::vector<double> fetch(const Array<double>& values) const { return values; }
  void finish() const {}
  // NOLINTEND(readability-convert-member-functions-to-static)

  template <class Body>
  void for_each(std::size_t count, Body body) const {
    for (std::size_t index = 0; index < count; ++index) body(index);
  }
  template <class Term>
  void sum(std::size_t count, Term term, double* total) const {
    double sum = 0;
    for (std::size_t index = 0; index < count; ++index) sum += term(index);
    *total = sum;
  }
};

#endif
