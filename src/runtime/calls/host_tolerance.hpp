#pragma once

#include "runtime/calls/binding.hpp"

// The host MPIs differ in what they refuse. A rank that handed a tolerated call to its host would wait there for ranks
// that are with us, so a doubtful call is first tried out on a communicator of one.
namespace topocoll {

bool host_allows_operator(MPI_Op op, MPI_Datatype type, MPI_Comm private_self);

/// For a call with an uncommitted datatype, or with one buffer passed twice.
bool host_tolerates(const Arguments& arguments, const Caller& caller, bool aliased);

}  // namespace topocoll
