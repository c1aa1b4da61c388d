// An MPI 4 program that never calls MPI_Init, and so has no MPI_COMM_WORLD.
#include <mpi.h>

int main() {
  MPI_Session session{};
  MPI_Group group{};
  MPI_Comm comm{};
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "everyone", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  int ranks = 1;
  MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, comm);
  int size = 0;
  MPI_Group_size(group, &size);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  return ranks == size ? 0 : 1;
}
