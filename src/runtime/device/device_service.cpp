#include "runtime/device/device_service.hpp"

#include "runtime/calls/failure.hpp"
#include "runtime/calls/host_form.hpp"
#include "runtime/calls/serve.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"

namespace topocoll {
namespace {

bool runs_on_host(Backend backend) { return backend == Backend::staged || backend == Backend::mpi; }

int call_on_host_mpi(Arguments arguments, const Binding& binding, MPI_Comm comm) {
  // A rank may pass anything for the arrays that MPI ignores.
  if (!binding.reads_send_arrays) arguments.send.varying = nullptr;
  if (!binding.reads_receive_arrays) arguments.receive.varying = nullptr;
  return HostForm().call(arguments, comm);
}

}  // namespace

int guard_device_call(MPI_Comm comm, DeviceState* state, const std::function<int()>& call) {
  int error = MPI_SUCCESS;
  try {
    if (state) state->require_health();
    return call();
  } catch (const Refusal& refusal) {
    if (!refusal.message.empty()) print_diagnostic(refusal.message);
    error = refusal.code;
  } catch (...) {
    error = error_code_of_exception();
    if (state && error != MPI_ERR_TRUNCATE) state->give_up();
  }
  PMPI_Comm_call_errhandler(comm, error);
  return error;
}

int call_host_mpi(const Arguments& arguments, const Binding& binding, MPI_Comm comm, bool reads_devices) {
  // A user's operator is host code, whatever the MPI can reach.
  if (reads_devices && (!reduces(arguments.collective) || predefined_operator(arguments.op)))
    return call_on_host_mpi(arguments, binding, comm);
  Mirror mirror(arguments, binding, std::nullopt);
  mirror.load();
  const int result = call_on_host_mpi(mirror.arguments(), binding, comm);
  if (result == MPI_SUCCESS) mirror.write_back();
  return result;
}

DeviceService::DeviceService(CommunicatorState& communicator, DeviceState& state, const Arguments& arguments,
                             Ticks started)
    : communicator_(communicator), state_(state), arguments_(arguments), started_(started) {}

int DeviceService::run(const BackendChoice& choice, gpu::StreamHandle stream) {
  if (runs_on_host(ruling_.backend = choice.backend)) {
    state_.team()->await(stream);
    return report(choice, run_on_host());
  }
  run_on_device(stream);
  return report(choice, MPI_SUCCESS);
}

int DeviceService::run_to_the_end(const BackendChoice& choice) {
  if (runs_on_host(ruling_.backend = choice.backend)) return report(choice, run_on_host());
  run_on_device(state_.team()->own_stream());
  state_.team()->await(state_.team()->own_stream());
  return report(choice, MPI_SUCCESS);
}

int DeviceService::run_on_host() {
  MPI_Comm comm = communicator_.handle();
  if (ruling_.backend == Backend::mpi)
    return call_host_mpi(arguments_, state_.binding, comm, host_mpi_reads_devices(communicator_.job().settings()));
  Mirror mirror(arguments_, state_.binding, std::nullopt);
  mirror.load();
  ruling_.algorithm = run_unobserved(communicator_, mirror.arguments());
  const int result =
      ruling_.algorithm.algorithm ? MPI_SUCCESS : call_on_host_mpi(mirror.arguments(), state_.binding, comm);
  if (result == MPI_SUCCESS) mirror.write_back();
  return result;
}

/// A buffer that is not on the team's device is copied there, which is this rank's affair alone.
void DeviceService::run_on_device(gpu::StreamHandle stream) {
  DeviceTeam& team = *state_.team();
  Job& job = communicator_.job();
  const Caller caller{communicator_.rank(), communicator_.size(), job.datatypes(), job.self()};
  Mirror mirror(arguments_, state_.binding, team.device());
  if (mirror.is_needed()) {
    team.await(stream);
    mirror.load();
    bind_call(mirror.arguments(), caller, state_.binding);
  }
  ruling_.algorithm =
      team.run(ruling_.backend, {mirror.arguments(), state_.binding, caller.rank, caller.ranks, stream});
  if (mirror.is_needed()) {
    team.await(stream);
    mirror.write_back();
  }
}

int DeviceService::report(const BackendChoice& choice, int result) {
  if (result != MPI_SUCCESS) return result;  // the error handler may have freed the communicator
  if (Observer* const observer = communicator_.job().observer()) {
    ruling_.note = choice.note;
    ruling_.rule = choice.rule;
    observer->note(communicator_, arguments_,
                   {.collective = arguments_.collective, .blocking = true, .device = &ruling_}, started_);
  }
  return MPI_SUCCESS;
}

}  // namespace topocoll
