#pragma once

#include <functional>

#include "runtime/device/device_state.hpp"
#include "runtime/device/mirror.hpp"
#include "runtime/profile/seen_call.hpp"

namespace topocoll {

/// Gives the MPI error code of a call on device memory, which has been through the communicator's error handler.
/// `call` throws, or gives a code that has been through it already.
int guard_device_call(MPI_Comm comm, DeviceState* state, const std::function<int()>& call);

/// The call on the host MPI, with copies in host memory where that cannot reach the buffers, which must be ready.
/// Gives an error code that has been through the error handler.
int call_host_mpi(const Arguments& arguments, const Binding& binding, MPI_Comm comm, bool reads_devices);

/// One collective with device memory, from the choice of its back end to its entry in the report.
class DeviceService {
 public:
  /// The state's binding is that of the arguments.
  DeviceService(CommunicatorState& communicator, DeviceState& state, const Arguments& arguments, Ticks started);

  /// Under the completion rule of streams. Gives an error code that has been through the error handler.
  int run(const BackendChoice& choice, gpu::StreamHandle stream);
  /// The same for buffers that are ready. It returns when the call is over.
  int run_to_the_end(const BackendChoice& choice);

 private:
  int run_on_host();
  void run_on_device(gpu::StreamHandle stream);
  int report(const BackendChoice& choice, int result);

  CommunicatorState& communicator_;
  DeviceState& state_;
  const Arguments& arguments_;
  Ticks started_;
  DeviceRuling ruling_;
};

}  // namespace topocoll
