#pragma once

#include <mpi.h>

#include "selection/settings.hpp"

namespace topocoll {

/// From this process's variables and config files. Throws InputError.
Settings local_settings();

/// Rank 0's settings, on every rank. A user's mistake makes all ranks throw the same InputError.
Settings agreed_settings(MPI_Comm comm);

}  // namespace topocoll
