#pragma once

#include <string>

namespace topocoll {

std::string version();

/// The first line of the host MPI's description of itself.
std::string host_mpi_version();

}  // namespace topocoll
