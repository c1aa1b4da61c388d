// An interposer with a fault, for `topocoll bench` to find.
#include <mpi.h>

// NOLINTNEXTLINE(readability-named-parameter)
int MPI_Scan(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm) { return MPI_SUCCESS; }
