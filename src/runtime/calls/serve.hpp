#pragma once

#include <functional>

#include "runtime/calls/arguments.hpp"

namespace topocoll {

class CommunicatorState;
class QueuedCall;
struct Request;

/// The same call, made on the host MPI. It refers to a function object, which must outlive it.
class HostCall {
 public:
  template <class Function>
  explicit HostCall(const Function& function)
      : function_(&function), invoke_([](const void* stored) { return (*static_cast<const Function*>(stored))(); }) {}

  int operator()() const { return invoke_(function_); }

 private:
  const void* function_;
  int (*invoke_)(const void*);
};

/// Carries out a collective, or hands it to the host MPI, as all its ranks do. Returns an MPI error code, which has
/// been through the communicator's error handler.
int serve(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call);

/// The same for a non-blocking collective.
int serve(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, MPI_Request* request);

/// The two above, for buffers that are known to be in host memory. A `write_back` says that they are copies of device
/// memory. It runs before the request completes, unless the call goes to the host MPI.
int serve_on_host(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call);
int serve_on_host(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, MPI_Request* request,
                  std::function<void()> write_back);

/// A blocking call of the runtime's own, on host memory. It gives the algorithm that ran, or `native` if the call is
/// yet to be made on the host MPI. Throws MpiError.
Request run_unobserved(CommunicatorState& communicator, const Arguments& arguments);

/// These two leave the bound call in `kept`, so that a repeat with the same arguments skips binding and planning.
/// After the non-blocking one, either `kept` is the Background's errand, or the host has the call. The
/// blocking one must match `serve_on_host` on other ranks.
int serve_and_keep(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, QueuedCall& kept);
int start_and_keep(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call, QueuedCall& kept);

}  // namespace topocoll
