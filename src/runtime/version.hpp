#pragma once

#include <string>

namespace topocoll {

std::string version();

/// The first line of the host MPI's description of itself.
std::string host_mpi_version();

/// Those of this installation, whether or not this machine has a GPU.
std::string installed_back_ends();

/// Ends the process with a message if the code at this address was linked to another MPI library than we were.
/// Their handles would mean nothing to each other.
void exit_unless_same_mpi(const void* caller);

}  // namespace topocoll
