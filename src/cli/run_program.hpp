#pragma once

#include <string>

// What `topocoll run` finds out about a program before it starts it.
namespace topocoll::cli {

/// The file that a shell would run for this name. Throws InputError if there is none.
std::string find_program(const std::string& name);

/// Throws InputError if the program is linked to another MPI library than topocoll is, whose handles would mean
/// nothing to us. A script, or a program that loads MPI later, passes.
void require_our_mpi(const std::string& program);

}  // namespace topocoll::cli
