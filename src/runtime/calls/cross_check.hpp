#pragma once

#include "runtime/calls/binding.hpp"

namespace topocoll {

/// Collective over `comm`. If the ranks' collective, root, operator or size disagree, rank 0 names them and all ranks
/// get an error code.
int cross_check(const Binding& binding, MPI_Comm comm);

}  // namespace topocoll
