#include "transport/host_progress.hpp"

#include <atomic>

#include "transport/host_mpi.hpp"

#if defined(OPEN_MPI) && (OMPI_MAJOR_VERSION == 5 || (OMPI_MAJOR_VERSION == 4 && OMPI_MINOR_VERSION == 1))
#define TOPOCOLL_OPEN_MPI_HOOK
#elif defined(MPICH_NUMVERSION) && MPICH_NUMVERSION / 100000 == 500
#define TOPOCOLL_MPICH_HOOK
#endif

namespace topocoll {
namespace {

std::atomic<ProgressClient*> progress_client = nullptr;

[[maybe_unused]] ProgressClient::Outcome give_turn() {
  ProgressClient* const client = progress_client.load(std::memory_order_acquire);
  return client ? client->take_turn() : ProgressClient::Outcome{false, false};
}

}  // namespace

#if defined(TOPOCOLL_OPEN_MPI_HOOK)

namespace {

int count_events() { return give_turn().moved ? 1 : 0; }

using Registration = int (*)(int (*callback)());
Registration registration(const char* name) { return reinterpret_cast<Registration>(host_symbol(name)); }

}  // namespace

bool host_has_progress_hook() {
  static const bool found = registration("opal_progress_register") != nullptr;
  return found;
}

void attach_to_host_progress(ProgressClient& client) {
  if (!progress_client.exchange(&client)) registration("opal_progress_register")(count_events);
}

void detach_from_host_progress() {
  if (progress_client.exchange(nullptr)) registration("opal_progress_unregister")(count_events);
}

#elif defined(TOPOCOLL_MPICH_HOOK)

bool host_has_progress_hook() { return true; }

void attach_to_host_progress(ProgressClient& client) {
  progress_client = &client;
  PMPIX_Async_start(
      [](MPIX_Async_thing) -> int { return give_turn().wants_more ? MPIX_ASYNC_NOPROGRESS : MPIX_ASYNC_DONE; }, nullptr,
      MPIX_STREAM_NULL);
}

void detach_from_host_progress() { progress_client = nullptr; }

#else

bool host_has_progress_hook() { return false; }
void attach_to_host_progress(ProgressClient& /*client*/) {}
void detach_from_host_progress() {}

#endif

bool host_writes_to_requests_with_arrays() {
#if defined(OPEN_MPI)
  return OMPI_MAJOR_VERSION > 4 || OMPI_RELEASE_VERSION > 4;
#else
  return false;
#endif
}

bool is_complete(MPI_Request request) {
#if defined(TOPOCOLL_MPICH_HOOK)
  return PMPIX_Request_is_complete(request) != 0;
#else
  int complete = 0;
  PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
#endif
}

}  // namespace topocoll
