#include "transport/device/modules.hpp"

#include <cstdlib>
#include <stdexcept>

#include <dlfcn.h>
#include <fmt/core.h>

#include "transport/installation.hpp"

namespace topocoll::gpu {
namespace {

std::string module_path(std::string_view name) {
  if (const char* const named = std::getenv("TOPOCOLL_GPU_MODULE"); named && *named) return named;
  return module_file(name);
}

/// A module is never unloaded, since CUDA's threads and exit handlers outlive us.
template <class Interface>
Module<Interface> load_module(std::string_view name) {
  void* const library = dlopen(module_path(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library ? dlsym(library, fmt::format("topocoll_{}_module", name).c_str()) : nullptr;
  if (!entry) return {nullptr, fmt::format("topocoll's {} module cannot be loaded: {}", name, dlerror())};
  return {reinterpret_cast<Interface* (*)()>(entry)(), {}};
}

}  // namespace

const Module<Driver>& driver_module() {
  static const auto module = load_module<Driver>("cuda");
  return module;
}

const Module<Nccl>& nccl_module() {
  static const auto module = load_module<Nccl>("nccl");
  return module;
}

const Module<Nvshmem>& nvshmem_module() {
  static const auto module = load_module<Nvshmem>("nvshmem");
  return module;
}

Driver& driver() {
  const Module<Driver>& module = driver_module();
  if (!module.loaded) throw std::runtime_error("no GPU is available: " + module.why_not);
  return *module.loaded;
}

}  // namespace topocoll::gpu
