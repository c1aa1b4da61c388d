#include "runtime/device/streams.hpp"

#include <stdexcept>

#include <fmt/core.h>

#include "runtime/calls/cross_check.hpp"
#include "runtime/device/device_service.hpp"
#include "runtime/device/transfers.hpp"
#include "runtime/job.hpp"

namespace topocoll {
namespace {

void require_gpu() {
  static const bool has_one = gpu::driver().device_count() > 0;
  if (!has_one) throw std::runtime_error("no GPU is available");
}

/// Our back ends count their calls on the host, so a graph could not replay them.
void require_plain_stream(const DeviceState* state, Stream stream) {
  if (gpu::driver().is_capturing(stream.handle()))
    throw Refusal{MPI_ERR_UNSUPPORTED_OPERATION, "a call cannot be captured in a CUDA graph"};
  if (state && state->team() && state->team()->device() != gpu::driver().current_device())
    throw Refusal{MPI_ERR_ARG, "a communicator's calls on streams must all have the same current device"};
}

void bind_or_refuse(const Arguments& arguments, const Caller& caller, Binding& binding) {
  if (!bind_call(arguments, caller, binding))
    throw Refusal{MPI_ERR_ARG, "an argument of a call on a stream is invalid"};
}

int serve_by_host_mpi(MPI_Comm comm, const Arguments& arguments, Stream stream) {
  static auto& datatypes = *new Datatypes(MPI_COMM_SELF);  // MPI is gone by the time that statics are destroyed
  Binding binding;
  bind_or_refuse(arguments, {rank_in(comm), size_of(comm), datatypes, MPI_COMM_SELF}, binding);
  await_stream(stream.handle());
  return call_host_mpi(arguments, binding, comm, false);
}

/// The ranks do not compare notes, so this may rest only on what MPI makes equal on all of them.
Fitness common_fitness_of(const Binding& binding) {
  if (reduces(binding.call.collective) && !binding.reducer.type()->dense) return Fitness::irregular;
  if (binding.truncates) throw Refusal{MPI_ERR_TRUNCATE, {}};
  const Fitness fitness = fitness_of(binding);
  if (fitness == Fitness::irregular) throw Refusal{MPI_ERR_TYPE, "a call on a stream needs contiguous data"};
  return fitness;
}

int serve_by_backend(CommunicatorState& communicator, DeviceState& state, const Arguments& arguments, Stream stream) {
  Job& job = communicator.job();
  DeviceService service(communicator, state, arguments, job.observer() ? read_ticks() : 0);
  bind_or_refuse(arguments, {communicator.rank(), communicator.size(), job.datatypes(), job.self()}, state.binding);
  if (job.settings().check)
    if (const int error = cross_check(state.binding, communicator.handle()); error != MPI_SUCCESS)
      throw Refusal{error, {}};

  const Fitness fitness = common_fitness_of(state.binding);
  DeviceTeam& team = state.prepare();
  if (!state.imposed) return service.run(team.choose(state.binding.call, fitness), stream.handle());
  team.open(*state.imposed);
  if (const std::string_view objection = team.selector().objection(*state.imposed, state.binding.call, fitness);
      !objection.empty())
    throw Refusal{MPI_ERR_UNSUPPORTED_OPERATION, fmt::format("{} refuses this {}: it {}", name_of(*state.imposed),
                                                             name_of(arguments.collective), objection)};
  return service.run({*state.imposed}, stream.handle());
}

}  // namespace

int serve_on_stream(CommunicatorState* communicator, MPI_Comm comm, const Arguments& arguments, Stream stream) {
  require_gpu();
  if (arguments.collective == Collective::multicast) throw std::invalid_argument("a multicast cannot go on a stream");
  DeviceState* const state = DeviceState::of(communicator);
  return guard_device_call(comm, state, [&] {
    require_plain_stream(state, stream);
    return state ? serve_by_backend(*communicator, *state, arguments, stream)
                 : serve_by_host_mpi(comm, arguments, stream);
  });
}

int transfer_on_stream(CommunicatorState* communicator, MPI_Comm comm, std::span<const StreamTransfer> transfers,
                       Stream stream) {
  require_gpu();
  DeviceState* const state = DeviceState::of(communicator);
  return guard_device_call(comm, state, [&] {
    require_plain_stream(state, stream);
    TransferGroup group(transfers, comm, stream.handle());
    if (state && state->is_prepared())
      group.run_on(*state->team(),
                   state->imposed ? Backends{*state->imposed}
                                  : communicator->job().settings().policy.backends.value_or(Backends::automatic()));
    else
      group.run_on(state ? state->makeshift_channels() : *channels_on(comm));
    return MPI_SUCCESS;
  });
}

std::vector<std::string_view> prepare_backends(CommunicatorState& communicator) {
  require_gpu();
  DeviceState* const state = DeviceState::of(&communicator);
  if (!state) return {name_of(Backend::mpi)};
  DeviceTeam& team = state->prepare();
  std::vector names{name_of(Backend::mpi), name_of(Backend::schedules)};
  if (team.open(Backend::nccl)) names.push_back(name_of(Backend::nccl));
  if (team.nvshmem) names.push_back(name_of(Backend::nvshmem));
  return names;
}

void impose_backend(CommunicatorState& communicator, std::string_view name) {
  if (DeviceState* const state = DeviceState::of(&communicator))
    state->imposed = name == "auto" ? std::nullopt : std::optional(parse_backend(name));
}

}  // namespace topocoll
