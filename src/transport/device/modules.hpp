#pragma once

#include <string>

#include "transport/device/driver.hpp"

// The modules lie beside this library, and each is loaded when it is first asked for. TOPOCOLL_GPU_MODULE names a file
// to take the place of all three.
namespace topocoll::gpu {

template <class Interface>
struct Module {
  Interface* loaded = nullptr;
  std::string why_not;
};

const Module<Driver>& driver_module();
const Module<Nccl>& nccl_module();
const Module<Nvshmem>& nvshmem_module();

/// Throws std::runtime_error if there is none.
Driver& driver();

/// Makes a device current in this thread, for a while.
class OnDevice {
 public:
  explicit OnDevice(int device) : outer_(driver().enter(device)) {}
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { driver().leave(outer_); }

 private:
  Context outer_;
};

}  // namespace topocoll::gpu
