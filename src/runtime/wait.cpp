#include "runtime/wait.hpp"

#include <sched.h>

#include "runtime/context_numbers.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

/// A neighbour usually answers within this many polls, and a call into the host MPI would only delay seeing it.
constexpr std::uint64_t quiet_polls = 256;
constexpr std::uint64_t polls_per_host_call = 32;
/// Ranks can lack cores in ways that their binding does not show: threads, quotas, other jobs.
constexpr std::uint64_t polls_before_yielding = 4096;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

bool Idler::idle() {
  ++idle_polls_;
  if (!policy_.crowded && (idle_polls_ < quiet_polls || idle_polls_ % polls_per_host_call != 0)) {
    relax();
    return false;
  }
  // The rank that we wait for may itself be waiting for a message or a one-sided access of the program's.
  int found = 0;
  PMPI_Iprobe(MPI_ANY_SOURCE, ContextNumbers::unused, policy_.private_comm, &found, MPI_STATUS_IGNORE);
  if (policy_.crowded || idle_polls_ >= polls_before_yielding) sched_yield();

  if (policy_.watchdog_seconds == 0 || idle_polls_ < quiet_polls) return false;
  const double now = PMPI_Wtime();
  const bool alarm = idle_polls_ > quiet_polls && now >= next_alarm_;
  if (idle_polls_ == quiet_polls) idle_since_ = now;
  if (idle_polls_ == quiet_polls || alarm) next_alarm_ = now + policy_.watchdog_seconds;
  return alarm;
}

bool is_crowded(MPI_Comm node) {
  cpu_set_t own{};
  cpu_set_t all{};
  sched_getaffinity(0, sizeof own, &own);
  host().Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, node);
  return size_of(node) > CPU_COUNT(&all);
}

}  // namespace topocoll
