#include "runtime/gpu_presence.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace topocoll {
namespace {

bool is_accessible(const char* device) { return access(device, R_OK | W_OK) == 0; }

int is_gpu_runtime(dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
  constexpr auto runtimes = std::to_array<std::string_view>(
      {"libcuda.so", "libcudart.so", "libamdhip64.so", "libhsa-runtime64.so", "libze_loader.so"});
  const std::string_view path = library->dlpi_name;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(runtimes, [&](std::string_view runtime) { return file.starts_with(runtime); });
}

/// Intel's GPUs have no device of their own name, and every desktop has a render node.
bool has_level_zero() {
  if (access("/dev/dri", F_OK) != 0) return false;
  void* const loader = dlopen("libze_loader.so.1", RTLD_LAZY);
  return loader && dlclose(loader) == 0;
}

}  // namespace

bool may_hold_gpu_memory() {
  constexpr std::array drivers{"/dev/nvidiactl", "/dev/kfd", "/dev/dxg"};
  return std::ranges::any_of(drivers, is_accessible) || dl_iterate_phdr(is_gpu_runtime, nullptr) != 0 ||
         has_level_zero();
}

}  // namespace topocoll
