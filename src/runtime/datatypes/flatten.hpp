#pragma once

#include <optional>

#include <mpi.h>

#include "runtime/datatypes/stripes.hpp"

namespace topocoll {

/// One element of the type, from the calls that built it. Nothing for distributed arrays, types built with large
/// counts and very irregular ones, which the host MPI packs.
std::optional<Stripes> flatten(MPI_Datatype type);

}  // namespace topocoll
