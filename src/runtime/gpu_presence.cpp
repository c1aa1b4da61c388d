#include "runtime/gpu_presence.hpp"

#include <algorithm>
#include <string_view>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace topocoll {
namespace {

bool is_accessible(const char* device) { return access(device, R_OK | W_OK) == 0; }

bool has_loaded(std::initializer_list<std::string_view> runtimes) {
  const auto is_among = [](dl_phdr_info* library, std::size_t /*size*/, void* names) -> int {
    const std::string_view path = library->dlpi_name;
    const std::string_view file = path.substr(path.rfind('/') + 1);
    return std::ranges::any_of(*static_cast<decltype(runtimes)*>(names),
                               [&](std::string_view name) { return file.starts_with(name); });
  };
  return dl_iterate_phdr(is_among, &runtimes) != 0;
}

/// Intel's GPUs have no device of their own name, and every desktop has a render node.
bool has_level_zero() {
  if (access("/dev/dri", F_OK) != 0) return false;
  void* const loader = dlopen("libze_loader.so.1", RTLD_LAZY);
  return loader && dlclose(loader) == 0;
}

}  // namespace

bool has_loaded_foreign_gpu_runtime() {
  return has_loaded({"libamdhip64.so", "libhsa-runtime64.so", "libze_loader.so"});
}

bool may_hold_foreign_gpu_memory() {
  return is_accessible("/dev/kfd") || has_loaded_foreign_gpu_runtime() || has_level_zero();
}

bool may_hold_gpu_memory() {
  return is_accessible("/dev/nvidiactl") || is_accessible("/dev/dxg") || has_loaded({"libcuda.so", "libcudart.so"}) ||
         may_hold_foreign_gpu_memory();
}

}  // namespace topocoll
