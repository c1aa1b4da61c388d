#pragma once

#include <mpi.h>

#ifdef SMPI_H
/// Linked statically, a PMPI_name of ours would hide SimGrid's.
#define TOPOCOLL_EXPORT(name, parameters) extern "C" int MPI_##name parameters
#else
/// Defines PMPI_name, and MPI_name as another name for it. Fortran's bindings call the former directly.
/// The MPI name is weak, so that a tool linked into the program can still take it.
#define TOPOCOLL_EXPORT(name, parameters)                                        \
  extern "C" [[gnu::weak, gnu::alias("PMPI_" #name)]] int MPI_##name parameters; \
  extern "C" int PMPI_##name parameters
#endif
