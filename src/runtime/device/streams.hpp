#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/calls/arguments.hpp"
#include "topocoll/device.hpp"

// Calls on a stream, whose buffers may be in device memory.
//
// One completion rule holds on every back end. A call sees all that was put on the stream before it, and all that is
// put there later sees its result. The host may be held until the call is over, or not at all, so it must synchronize
// the stream before it touches the buffers.
//
// A communicator is null where topocoll is disabled; the host MPI then serves `comm`. The calls return an MPI error
// code, which has been through the error handler. They throw std::runtime_error if no device is available.
namespace topocoll {

class CommunicatorState;

/// A send or a receive. Between two ranks, the n-th send on a stream meets the n-th receive, and has the same size.
struct StreamTransfer {
  enum class Direction { send, receive };

  Direction direction;
  int peer;  ///< a rank, or MPI_PROC_NULL
  void* data;
  std::size_t bytes;
};

int serve_on_stream(CommunicatorState* communicator, MPI_Comm comm, const Arguments& arguments, Stream stream);

/// The transfers proceed together, so that a group in which ranks send to each other cannot deadlock.
int transfer_on_stream(CommunicatorState* communicator, MPI_Comm comm, std::span<const StreamTransfer> transfers,
                       Stream stream);

/// Collective. Sets up the communicator's back ends, and names those that work. Until the communicator's first
/// collective on a stream or this, transfers can use only those back ends that need no set-up.
std::vector<std::string_view> prepare_backends(CommunicatorState& communicator);

/// For measurements: the communicator's calls on streams take this back end from now on. "auto" undoes it.
void impose_backend(CommunicatorState& communicator, std::string_view name);

}  // namespace topocoll
