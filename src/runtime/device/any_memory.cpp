#include "runtime/device/any_memory.hpp"

#include <array>

#include "runtime/calls/cross_check.hpp"
#include "runtime/device/device_service.hpp"
#include "runtime/job.hpp"

namespace topocoll {
namespace {

/// Where a rank has its data.
struct Holdings {
  explicit Holdings(const Binding& binding) {
    for (const CallBuffer* buffer : {&binding.input, &binding.output}) {
      const std::byte* const first = first_byte_of(*buffer);
      if (!first) continue;
      const Residence residence = residence_of(first);
      is_split |= !residence || (device && device != residence);
      if (residence) device = residence;
    }
  }

  Residence device;
  bool is_split = false;  ///< some of it is not on that device
};

/// What the ranks make of a call together.
struct Consensus {
  bool uses_devices;
  Fitness fitness;
  Call call;
};

Consensus agree(CommunicatorState& communicator, const Binding& binding, bool uses_device, Fitness fitness) {
  const auto bytes = static_cast<std::int64_t>(binding.call.bytes);
  std::array<std::int64_t, 4> most{uses_device, -static_cast<std::int64_t>(fitness), bytes, -bytes};
  const Arguments maximum{Collective::allreduce,
                          {MPI_IN_PLACE, most.size(), MPI_INT64_T},
                          {most.data(), most.size(), MPI_INT64_T},
                          MPI_MAX};
  if (!run_unobserved(communicator, maximum).algorithm)
    check(host().Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_INT64_T, MPI_MAX, communicator.handle()));

  Consensus consensus{most[0] != 0, static_cast<Fitness>(-most[1]), binding.call};
  consensus.call.bytes = most[2];
  if (most[2] != -most[3]) consensus.fitness = std::min(consensus.fitness, Fitness::irregular);
  return consensus;
}

/// Copies such as cudaMemcpy may still be under way when they return, and programs pass their targets to MPI at once.
void await_default_stream(Residence device) {
  if (!device) return;
  const gpu::OnDevice on_device(*device);
  await_stream(nullptr);
}

bool bind_in(DeviceState& state, CommunicatorState& communicator, const Arguments& arguments) {
  Job& job = communicator.job();
  const bool is_valid =
      bind_call(arguments, {communicator.rank(), communicator.size(), job.datatypes(), job.self()}, state.binding);
  // Only the layout is of use here, never the room for a packed copy.
  constexpr std::size_t most_kept = std::size_t{1} << 20;
  state.binding.input.trim(most_kept);
  state.binding.output.trim(most_kept);
  return is_valid;
}

/// Nothing if no rank has device memory.
std::optional<int> serve_devices(CommunicatorState& communicator, DeviceState& state, const Arguments& arguments) {
  const Ticks started = read_ticks();
  if (!bind_in(state, communicator, arguments)) return std::nullopt;
  if (communicator.job().settings().check)
    if (const int error = cross_check(state.binding, communicator.handle()); error != MPI_SUCCESS)
      throw Refusal{error, {}};

  const Holdings holdings(state.binding);
  await_default_stream(holdings.device);
  // A rank without data can join only a team that it is in already, since it may have no GPU at all.
  const Residence device = state.team() ? state.team()->device() : holdings.device;
  const bool is_on_device = device && !holdings.is_split && holdings.device.value_or(*device) == device;
  const auto [uses_devices, fitness, call] = agree(communicator, state.binding, holdings.device.has_value(),
                                                   is_on_device ? fitness_of(state.binding) : Fitness::partly_on_hosts);
  if (!uses_devices) return std::nullopt;

  DeviceService service(communicator, state, arguments, started);
  if (fitness == Fitness::partly_on_hosts)
    return service.run_to_the_end(state.selector_without_team().choose(call, fitness));
  const gpu::OnDevice on_device(*device);
  return service.run_to_the_end(state.form_team().choose(call, fitness));
}

}  // namespace

int serve_any_memory(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call) {
  if (arguments.collective == Collective::barrier) return serve_on_host(communicator, arguments, host_call);
  DeviceState& state = *DeviceState::of(&communicator);
  bool is_on_hosts = false;
  const int result = guard_device_call(communicator.handle(), &state, [&] {
    const std::optional<int> served = serve_devices(communicator, state, arguments);
    is_on_hosts = !served;
    return served.value_or(MPI_SUCCESS);
  });
  return is_on_hosts ? serve_on_host(communicator, arguments, host_call) : result;
}

int serve_any_memory(CommunicatorState& communicator, const Arguments& arguments, HostCall host_call,
                     MPI_Request* request) {
  DeviceState& state = *DeviceState::of(&communicator);
  std::shared_ptr<Mirror> mirror;
  const int result = guard_device_call(communicator.handle(), &state, [&] {
    if (!reason_against_background(arguments.collective).empty() || !bind_in(state, communicator, arguments))
      return MPI_SUCCESS;
    if (const Residence device = Holdings(state.binding).device) {
      await_default_stream(device);
      (mirror = std::make_shared<Mirror>(arguments, state.binding, std::nullopt))->load();
    }
    return MPI_SUCCESS;
  });
  if (result != MPI_SUCCESS) return result;
  // If the choice is the host MPI after all, `host_call` gives it the program's own buffers.
  if (!mirror) return serve_on_host(communicator, arguments, host_call, request, {});
  return serve_on_host(communicator, mirror->arguments(), host_call, request, [mirror] { mirror->write_back(); });
}

}  // namespace topocoll
