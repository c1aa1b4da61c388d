#pragma once

#include <mpi.h>

// Having the host MPI advance our work from within any of its calls. MPI has no standard way, so each release series
// is listed here only once it has been tested.
namespace topocoll {

class ProgressClient {
 public:
  struct Outcome {
    bool moved;
    bool wants_more;  ///< if not, `attach_to_host_progress` must be called again for further turns
  };
  virtual Outcome take_turn() noexcept = 0;

 protected:
  ~ProgressClient() = default;
};

bool host_has_progress_hook();
/// Open MPI 5's Fortran bindings take the request of a call with arrays of counts for one of its own, and write past
/// the end of a generalized one. Later releases of 4.1 may have inherited that.
bool host_writes_to_requests_with_arrays();

/// Gives the process's one client turns, from any thread that is in MPI.
void attach_to_host_progress(ProgressClient& client);
void detach_from_host_progress();

/// Like MPI_Request_get_status, but safe within the host's progress engine.
bool is_complete(MPI_Request request);

}  // namespace topocoll
