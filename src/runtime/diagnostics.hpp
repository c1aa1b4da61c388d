#pragma once

#include <span>
#include <string>
#include <string_view>

#include <mpi.h>

namespace topocoll {

/// To standard error, in one write, so that the lines of several ranks do not mix.
void print_diagnostic(std::string_view message);

/// "rank 3" or "ranks 0-2, 7", from a sorted list.
std::string describe_ranks(std::span<const int> ranks);

/// Empty if it has none.
std::string name_of_communicator(MPI_Comm comm);
std::string describe_communicator(MPI_Comm comm);

}  // namespace topocoll
