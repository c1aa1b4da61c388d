// A profiling tool of the usual kind, to be loaded beside topocoll.
#include <cstdio>

#include <mpi.h>

namespace {
int allreduces = 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++allreduces;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int MPI_Finalize() {
  std::printf("counted %d allreduces\n", allreduces);
  return PMPI_Finalize();
}
