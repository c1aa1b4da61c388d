#include "cli/run_program.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include "runtime/version.hpp"
#include "topology/input_error.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli {
namespace {

bool is_runnable(const std::filesystem::path& file) {
  return access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file);
}

/// The file names of all the libraries that the program loads at its start, directly or not.
std::vector<std::string> libraries_of(const std::string& program) {
  // The name travels in a variable, so that the shell never reads it as a command.
  setenv("INSPECTED_PROGRAM", program.c_str(), 1);
  FILE* const listing = popen(R"(LD_PRELOAD= exec ldd -- "$INSPECTED_PROGRAM" 2>/dev/null)", "r");
  unsetenv("INSPECTED_PROGRAM");
  std::vector<std::string> libraries;
  if (!listing) return libraries;
  for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), listing);) {
    std::string library;
    std::istringstream(line.data()) >> library;
    libraries.push_back(std::filesystem::path(library).filename());
  }
  pclose(listing);
  return libraries;
}

/// libmpi.so.40, libmpich.so.12 or libmpi_gnu_123.so.12, but not the profiler libmpiP.so.
bool belongs_to_an_mpi(const std::string& library) {
  return library.starts_with("libmpi.") || library.starts_with("libmpi_") || library.starts_with("libmpich");
}

std::string our_mpi_library() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(host().Init), &library);
  return std::filesystem::path(library.dli_fname).filename();
}

}  // namespace

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (is_runnable(name)) return name;
    throw InputError(
        fmt::format("cannot start {}: {}", name,
                    access(name.c_str(), F_OK) == 0 ? "it is not an executable file" : "there is no such file"));
  }
  const char* const path = std::getenv("PATH");
  // Launchers look in the current folder too, so `mpirun a.out` keeps working with `topocoll run` put in between.
  std::istringstream folders(fmt::format("{}:.", path ? path : "/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');)
    if (const auto file = std::filesystem::path(folder.empty() ? "." : folder) / name; is_runnable(file)) return file;
  throw InputError(fmt::format("cannot start {}: there is no such program in PATH or in the current folder", name));
}

void require_our_mpi(const std::string& program) {
  const std::vector<std::string> libraries = libraries_of(program);
  const std::string ours = our_mpi_library();
  const auto theirs = std::ranges::find_if(libraries, belongs_to_an_mpi);
  if (theirs == libraries.end() || std::ranges::count(libraries, ours) > 0) return;
  throw InputError(fmt::format(
      "{} is linked to another MPI ({}) than this topocoll, which was built for {} ({}). Build topocoll with the "
      "program's MPI: cmake -DMPI_CXX_COMPILER=...",
      program, *theirs, host_mpi_version(), ours));
}

}  // namespace topocoll::cli
