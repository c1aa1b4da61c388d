#pragma once

#include "runtime/calls/serve.hpp"

// MPI's collectives in a job whose buffers may be on a GPU.
namespace topocoll {

/// The ranks first tell each other where their buffers are. So no kernel of ours waits for a rank that is yet to enter
/// the call, and may be blocked in the host MPI.
int serve_any_memory(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call);

/// A non-blocking call cannot wait for that. It runs on the host, on copies of whatever is on a GPU.
int serve_any_memory(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call,
                     MPI_Request* request);

}  // namespace topocoll
