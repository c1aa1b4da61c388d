#include "transport/host_mpi.hpp"

#include <dlfcn.h>

namespace topocoll {

void* host_symbol(const char* name) {
  // RTLD_NEXT would depend on the order in which the program loaded its libraries. A search that starts at this
  // library sees only what it was linked to.
  static void* const library = [] {
    Dl_info self{};
    dladdr(&library, &self);
    return dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return dlsym(library, name);
}

const HostMpi& host() {
  static const HostMpi table = [] {
    HostMpi found{};
#define TOPOCOLL_FIND_ENTRY(name) found.name = reinterpret_cast<decltype(found.name)>(host_symbol("PMPI_" #name));
    TOPOCOLL_INTERPOSED_FUNCTIONS(TOPOCOLL_FIND_ENTRY)
#undef TOPOCOLL_FIND_ENTRY
    return found;
  }();
  return table;
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

}  // namespace topocoll
