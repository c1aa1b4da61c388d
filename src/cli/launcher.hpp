#pragma once

#include <string_view>

// What the launcher's variables tell of this process before MPI has started.
namespace topocoll::cli {

bool is_one_of_several_ranks();
/// Also if there is no launcher.
bool is_first_rank();
std::size_t rank_on_its_node();

/// Prints a mistake that all ranks probably share, but not once for each, and gives the exit status.
int fail_before_mpi(std::string_view message);

}  // namespace topocoll::cli
