#include "transport/host_mpi.hpp"

#include <array>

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
#ifdef SMPI_H
#define TOPOCOLL_FIND_ENTRY(name) found.name = PMPI_##name;
#else
#define TOPOCOLL_FIND_ENTRY(name) found.name = reinterpret_cast<decltype(found.name)>(host_symbol("PMPI_" #name));
#endif
    TOPOCOLL_INTERPOSED_FUNCTIONS(TOPOCOLL_FIND_ENTRY)
#undef TOPOCOLL_FIND_ENTRY
    return found;
  }();
  return table;
}

std::string processor_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  PMPI_Get_processor_name(name.data(), &length);
  return name.data();
}

int largest_tag() {
  int* tag = nullptr;
  int found = 0;
  PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag, &found);
  return *tag;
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
