#include "runtime/version.hpp"

#include <array>

#include <mpi.h>

namespace topocoll {

std::string version() { return TOPOCOLL_VERSION; }

std::string host_mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  PMPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace topocoll
