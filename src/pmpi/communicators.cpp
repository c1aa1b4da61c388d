#include "pmpi/export.hpp"
#include "runtime/process.hpp"
#include "transport/host_mpi.hpp"

#define TOPOCOLL_CONSTRUCTOR(name, parameters, names) \
  TOPOCOLL_EXPORT(name, parameters) { return topocoll::welcome_communicator(topocoll::host().name names, made); }

// The MPIs name their parameters differently.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TOPOCOLL_CONSTRUCTOR(Comm_dup, (MPI_Comm comm, MPI_Comm* made), (comm, made))
TOPOCOLL_CONSTRUCTOR(Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm* made), (comm, info, made))
TOPOCOLL_CONSTRUCTOR(Comm_split, (MPI_Comm comm, int colour, int key, MPI_Comm* made), (comm, colour, key, made))
TOPOCOLL_CONSTRUCTOR(Comm_split_type, (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made),
                     (comm, type, key, info, made))
TOPOCOLL_CONSTRUCTOR(Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm* made), (comm, group, made))
TOPOCOLL_CONSTRUCTOR(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made),
                     (comm, group, tag, made))
TOPOCOLL_CONSTRUCTOR(Cart_create,
                     (MPI_Comm comm, int count, const int* sizes, const int* periodic, int reorder, MPI_Comm* made),
                     (comm, count, sizes, periodic, reorder, made))
TOPOCOLL_CONSTRUCTOR(Cart_sub, (MPI_Comm comm, const int* kept, MPI_Comm* made), (comm, kept, made))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TOPOCOLL_EXPORT(Comm_free, (MPI_Comm * comm)) { return topocoll::free_communicator(comm, topocoll::host().Comm_free); }

TOPOCOLL_EXPORT(Comm_disconnect, (MPI_Comm * comm)) {
  return topocoll::free_communicator(comm, topocoll::host().Comm_disconnect);
}
