#pragma once

#include <functional>
#include <span>

#include <mpi.h>

namespace topocoll {

/// What this rank must add to its clock, `now`, to have the time of the first of the `ranks`. They all call this, with
/// no other message under way on the communicator.
double clock_correction(std::span<const int> ranks, MPI_Comm comm, const std::function<double()>& now);

}  // namespace topocoll
