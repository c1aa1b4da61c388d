#include "runtime/version.hpp"

#include <array>
#include <cstdlib>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "runtime/diagnostics.hpp"
#include "transport/host_mpi.hpp"
#include "transport/installation.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
namespace {

/// Empty for the program itself.
const char* library_at(const void* address) {
  Dl_info info{};
  link_map* library = nullptr;
  return dladdr1(address, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0 ? library->l_name : "";
}

}  // namespace

std::string version() { return TOPOCOLL_VERSION; }

std::string host_mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  PMPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

std::string installed_back_ends() {
  if (simulated) return "MPI";
  std::string names = "shared memory, MPI";
  for (const auto& [name, module] : {std::pair{"CUDA", "cuda"}, {"NCCL", "nccl"}, {"NVSHMEM", "nvshmem"}})
    if (std::filesystem::exists(module_file(module))) names += fmt::format(", {}", name);
  return names;
}

void exit_unless_same_mpi(const void* caller) {
  if (simulated) return;
  constexpr const char* never_interposed = "PMPI_Get_version";
  const void* const ours = host_symbol(never_interposed);
  const void* const theirs = dlsym(dlopen(library_at(caller), RTLD_LAZY | RTLD_NOLOAD), never_interposed);
  if (!theirs || theirs == ours) return;
  print_diagnostic(
      fmt::format("this program uses another MPI ({}) than topocoll was built for ({}). Build topocoll with "
                  "the program's MPI, or run without it.",
                  library_at(theirs), library_at(ours)));
  std::exit(EXIT_FAILURE);
}

}  // namespace topocoll
