// Gives its own process the limit that the variable FAULT names, when topocoll first asks for its rank. The host MPI
// has started by then, so that only topocoll's set-up meets the limit.
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

namespace {

void limit(int resource, rlim_t value) {
  const rlimit both{value, value};
  if (setrlimit(resource, &both) != 0) std::abort();
}

/// As in a container's default profile.
void refuse_cross_memory() {
  std::array<sock_filter, 5> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    std::abort();
}

bool impose(std::string_view fault) {
  if (fault == "no_descriptors") limit(RLIMIT_NOFILE, 3);
  if (fault == "small_files") limit(RLIMIT_FSIZE, 4096);
  if (fault == "no_cross_memory") refuse_cross_memory();
  return std::puts("the limit is in force") >= 0;
}

}  // namespace

int PMPI_Comm_rank(MPI_Comm comm, int* rank) {
  [[maybe_unused]] static const bool imposed = impose(std::getenv("FAULT"));
  return reinterpret_cast<decltype(&PMPI_Comm_rank)>(dlsym(RTLD_NEXT, "PMPI_Comm_rank"))(comm, rank);
}
