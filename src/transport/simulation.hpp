#pragma once

#include <mpi.h>

#ifdef SMPI_H
// SimGrid 3.32's header misspells these.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" SMPI_Datatype smpi_MPI_CXX_FLOAT_COMPLEX, smpi_MPI_CXX_DOUBLE_COMPLEX, smpi_MPI_CXX_LONG_DOUBLE_COMPLEX;
#endif

namespace topocoll {

/// Whether the host MPI is SimGrid's. All ranks then take turns in one process, and what the operating system says of
/// memory, processors and time is about the machine that runs the simulation.
#ifdef SMPI_H
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

}  // namespace topocoll
