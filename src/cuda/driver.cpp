#include "transport/device/driver.hpp"

#include <bit>
#include <new>
#include <stdexcept>
#include <string>

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "cuda/kernels.hpp"

namespace topocoll::gpu {
namespace {

/// The runtime is linked statically, so the errors that it remembers are this module's alone.
void require(cudaError_t result, const char* action) {
  if (result == cudaErrorMemoryAllocation) throw std::bad_alloc();
  if (result != cudaSuccess)
    throw std::runtime_error(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(result));
}

bool is_ready(cudaError_t result) {
  if (result != cudaErrorNotReady) require(result, "finish its work");
  return result == cudaSuccess;
}

/// The driver's own functions, which unlike the runtime's start nothing. All are null on a machine without a driver.
struct DriverEntries {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  decltype(&cuPointerGetAttributes) attributes_of = find<decltype(attributes_of)>("cuPointerGetAttributes");
  decltype(&cuCtxGetCurrent) get_context = find<decltype(get_context)>("cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) set_context = find<decltype(set_context)>("cuCtxSetCurrent");

  template <class Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(library ? dlsym(library, name) : nullptr);
  }
};

class CudaDriver final : public Driver {
 public:
  int device_count() override {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
  }

  /// Managed memory may count as either kind, since both the host and the device can reach it.
  std::optional<int> device_of(const void* address) override {
    unsigned type = 0;
    int device = 0;
    std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    std::array<void*, 2> values{&type, &device};
    if (!entries_.attributes_of || entries_.attributes_of(2, attributes.data(), values.data(),
                                                          reinterpret_cast<CUdeviceptr>(address)) != CUDA_SUCCESS)
      return std::nullopt;
    return type == CU_MEMORYTYPE_DEVICE && device >= 0 ? std::optional(device) : std::nullopt;
  }

  int current_device() override {
    int device = 0;
    require(cudaGetDevice(&device), "find a GPU");
    return device;
  }

  /// Going back with cudaSetDevice would start a context on device 0 in a thread that had none.
  Context enter(int device) override {
    CUcontext outer = nullptr;
    if (entries_.get_context) entries_.get_context(&outer);
    if (!outer || current_device() != device) require(cudaSetDevice(device), "use the GPU");
    return outer;
  }
  void leave(Context outer) override { entries_.set_context(outer); }

  Uuid uuid_of(int device) override {
    cudaDeviceProp properties{};
    require(cudaGetDeviceProperties(&properties, device), "describe the GPU");
    return std::bit_cast<Uuid>(properties.uuid);
  }

  PciAddress pci_address_of(int device) override {
    PciAddress address{};
    require(cudaDeviceGetPCIBusId(address.data(), address.size() - 1, device), "describe the GPU");
    return address;
  }

  std::byte* allocate(Space space, std::size_t bytes) override {
    void* block = nullptr;
    require(space == Space::device ? cudaMalloc(&block, bytes)
                                   : cudaHostAlloc(&block, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
            "allocate memory");
    return static_cast<std::byte*>(block);
  }
  void release(Space space, std::byte* allocation) override {
    space == Space::device ? cudaFree(allocation) : cudaFreeHost(allocation);
  }

  std::optional<IpcHandle> share(std::byte* allocation) override {
    cudaIpcMemHandle_t handle{};
    if (cudaIpcGetMemHandle(&handle, allocation) != cudaSuccess) return std::nullopt;
    return std::bit_cast<IpcHandle>(handle);
  }
  std::byte* open(const IpcHandle& theirs) override {
    void* opened = nullptr;
    const cudaError_t result =
        cudaIpcOpenMemHandle(&opened, std::bit_cast<cudaIpcMemHandle_t>(theirs), cudaIpcMemLazyEnablePeerAccess);
    return result == cudaSuccess ? static_cast<std::byte*>(opened) : nullptr;
  }
  void close(std::byte* opened) override { cudaIpcCloseMemHandle(opened); }

  /// Other ranks wait for its work, so it goes before the program's kernels.
  StreamHandle make_stream() override {
    int lowest = 0;
    int highest = 0;
    cudaStream_t stream = nullptr;
    require(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "make a stream");
    require(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest), "make a stream");
    return stream;
  }
  void destroy(StreamHandle stream) override { cudaStreamDestroy(stream); }
  bool is_idle(StreamHandle stream) override { return is_ready(cudaStreamQuery(stream)); }
  bool is_capturing(StreamHandle stream) override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    require(cudaStreamIsCapturing(stream, &status), "use the stream");
    return status != cudaStreamCaptureStatusNone;
  }
  void finish(StreamHandle stream) override { require(cudaStreamSynchronize(stream), "finish its work"); }

  Event make_event() override {
    cudaEvent_t event = nullptr;
    require(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
    return event;
  }
  void destroy(Event event) override { cudaEventDestroy(event); }
  void record(Event event, StreamHandle stream) override { require(cudaEventRecord(event, stream), "record an event"); }
  bool has_happened(Event event) override { return is_ready(cudaEventQuery(event)); }
  void hold(StreamHandle stream, Event event) override {
    require(cudaStreamWaitEvent(stream, event, 0), "order two streams");
  }

  void copy(const Rows& rows, StreamHandle stream) override {
    require(rows.count == 1 ? cudaMemcpyAsync(rows.target, rows.source, rows.bytes, cudaMemcpyDefault, stream)
                            : cudaMemcpy2DAsync(rows.target, rows.pitch, rows.source, rows.pitch, rows.bytes,
                                                rows.count, cudaMemcpyDefault, stream),
            "copy");
  }

  void reduce(Reduction reduction, const Operands& operands, StreamHandle stream) override {
    cudaGetLastError();  // a launch reports through it, so it must not hold an earlier failure, such as that of `open`
    launch_reduction(reduction, operands, stream);
    require(cudaGetLastError(), "launch a reduction");
  }

 private:
  DriverEntries entries_;
};

}  // namespace
}  // namespace topocoll::gpu

topocoll::gpu::Driver* topocoll_cuda_module() { return new topocoll::gpu::CudaDriver; }
