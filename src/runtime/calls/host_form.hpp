#pragma once

#include <vector>

#include "runtime/calls/arguments.hpp"

namespace topocoll {

/// Makes on the host MPI a call that did not come through one of MPI's functions. It keeps the arrays of a call with
/// varying counts, and so must outlive a non-blocking call.
class HostForm {
 public:
  /// For all but multicast. The call is non-blocking if there is a `request`. Gives an MPI error code,
  /// which has been through the error handler.
  int call(const Arguments& arguments, MPI_Comm comm, MPI_Request* request = nullptr);

 private:
#if MPI_VERSION >= 4
  using Count = MPI_Count;
  using Displacement = MPI_Aint;
#else
  using Count = int;
  using Displacement = int;
#endif

  struct Side {
    /// False if a number is too large for the host.
    bool assign(const BufferArgument& buffer, int ranks);

    Count count = 0;
    std::vector<Count> counts;
    std::vector<Displacement> displacements;
  };

  Side in_;
  Side out_;
};

}  // namespace topocoll
