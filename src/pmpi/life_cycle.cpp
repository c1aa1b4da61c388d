#include "pmpi/export.hpp"
#include "runtime/process.hpp"
#include "runtime/version.hpp"
#include "transport/host_mpi.hpp"

using topocoll::host;

TOPOCOLL_EXPORT(Init, (int* argc, char*** argv)) {
  topocoll::exit_unless_same_mpi(__builtin_return_address(0));
  const int result = host().Init(argc, argv);
  if (result == MPI_SUCCESS) topocoll::start_process_or_exit();
  return result;
}

TOPOCOLL_EXPORT(Init_thread, (int* argc, char*** argv, int required, int* provided)) {
  topocoll::exit_unless_same_mpi(__builtin_return_address(0));
  const int result = host().Init_thread(argc, argv, required, provided);
  if (result == MPI_SUCCESS) topocoll::start_process_or_exit();
  return result;
}

#ifdef SMPI_H
// SimGrid has stopped serving calls by the time that it deletes the attributes of MPI_COMM_SELF.
TOPOCOLL_EXPORT(Finalize, ()) {
  topocoll::end_process();
  return PMPI_Finalize();
}
#endif

TOPOCOLL_EXPORT(Type_free, (MPI_Datatype * type)) { return topocoll::free_datatype(type); }

TOPOCOLL_EXPORT(Op_free, (MPI_Op * op)) { return topocoll::free_operator(op); }

TOPOCOLL_EXPORT(Alloc_mem, (MPI_Aint size, MPI_Info info, void* baseptr)) {
  return topocoll::allocate_memory(size, info, baseptr);
}

TOPOCOLL_EXPORT(Free_mem, (void* base)) { return topocoll::free_memory(base); }
