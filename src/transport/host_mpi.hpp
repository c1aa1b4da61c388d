#pragma once

#include <string>

#include <mpi.h>

// clang-format off
#define TOPOCOLL_COUNTED_COLLECTIVES(X, suffix)                                                                    \
  X(Bcast##suffix) X(Reduce##suffix) X(Allreduce##suffix) X(Reduce_scatter_block##suffix) X(Reduce_scatter##suffix) \
  X(Allgather##suffix) X(Allgatherv##suffix) X(Alltoall##suffix) X(Alltoallv##suffix) X(Alltoallw##suffix)          \
  X(Gather##suffix) X(Gatherv##suffix) X(Scatter##suffix) X(Scatterv##suffix) X(Scan##suffix) X(Exscan##suffix)     \
  X(Ibcast##suffix) X(Ireduce##suffix) X(Iallreduce##suffix) X(Ireduce_scatter_block##suffix)                       \
  X(Ireduce_scatter##suffix) X(Iallgather##suffix) X(Iallgatherv##suffix) X(Ialltoall##suffix)                      \
  X(Ialltoallv##suffix) X(Ialltoallw##suffix) X(Igather##suffix) X(Igatherv##suffix) X(Iscatter##suffix)            \
  X(Iscatterv##suffix) X(Iscan##suffix) X(Iexscan##suffix)

#if MPI_VERSION >= 4
#define TOPOCOLL_LARGE_COUNT_COLLECTIVES(X) TOPOCOLL_COUNTED_COLLECTIVES(X, _c)
#else
#define TOPOCOLL_LARGE_COUNT_COLLECTIVES(X)
#endif

#define TOPOCOLL_INTERPOSED_FUNCTIONS(X)                                             \
  X(Init) X(Init_thread) X(Comm_free) X(Comm_disconnect) X(Type_free) X(Op_free)     \
  X(Comm_dup) X(Comm_dup_with_info) X(Comm_split) X(Comm_split_type) X(Comm_create)  \
  X(Comm_create_group) X(Cart_create) X(Cart_sub)                                    \
  X(Alloc_mem) X(Free_mem) X(Barrier) X(Ibarrier)                                    \
  TOPOCOLL_COUNTED_COLLECTIVES(X, ) TOPOCOLL_LARGE_COUNT_COLLECTIVES(X)
// clang-format on

namespace topocoll {

/// The host MPI's own entry points for the functions whose PMPI names the interposer takes over.
/// Calling one of those by name would come back to us. All other functions are called as PMPI_X.
struct HostMpi {
#define TOPOCOLL_DECLARE_ENTRY(name) decltype(&PMPI_##name) name;  // NOLINT(bugprone-macro-parentheses)
  TOPOCOLL_INTERPOSED_FUNCTIONS(TOPOCOLL_DECLARE_ENTRY)
#undef TOPOCOLL_DECLARE_ENTRY
};

const HostMpi& host();

/// From the host MPI or a library that it uses; null if there is none of that name.
void* host_symbol(const char* name);

/// A failed MPI call, on its way to the error handler of the user's communicator.
struct MpiError {
  int code;
};

inline void check(int code) {
  if (code != MPI_SUCCESS) throw MpiError{code};
}

std::string processor_name();
int largest_tag();
int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

}  // namespace topocoll
