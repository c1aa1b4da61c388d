#include "runtime/device/backends/nccl.hpp"

#include <algorithm>

namespace topocoll {
namespace {

using NcclKind = gpu::NcclCall::Kind;

/// NCCL works in place on elementwise reductions, and a rank's own block of a gather or scatter only stays where it is.
bool overwrites_its_input(const DeviceCall& call) {
  using enum Collective;
  const Binding& binding = call.binding;
  if (!binding.overlay() || binding.output_is_given) return false;
  if (runs_in_slabs(binding.call.collective)) return binding.input.data() != binding.output.data();
  return call.arguments.send.address != MPI_IN_PLACE ||
         !is_one_of(binding.call.collective, {gather, gatherv, allgather, allgatherv});
}

}  // namespace

void NcclBackend::run(const DeviceCall& call) {
  const CallBuffer& input = call.binding.input;
  if (call.arguments.collective != Collective::barrier && !overwrites_its_input(call))
    return launch(call, input.data());
  std::byte* const saved = borrow_workspace(input.size(), call.stream);
  if (input.size() > 0) gpu::driver().copy({saved, input.data(), input.size()}, call.stream);
  launch(call, saved);
  succession_.end_use(call.stream);
}

std::byte* NcclBackend::borrow_workspace(std::size_t bytes, gpu::StreamHandle stream) {
  if (!workspace_ || bytes > gpu::capacity_of(workspace_)) {
    succession_.await_last_use();
    workspace_.reset();
    workspace_ = stock_.take(gpu::Space::device, bytes);
  }
  succession_.begin_use(stream);
  return workspace_.get();
}

void NcclBackend::launch(const DeviceCall& call, std::byte* input) {
  const Binding& binding = call.binding;
  std::byte* const output = binding.output.data();
  const auto launch_one = [&](NcclKind kind, const std::byte* from, std::byte* to, std::size_t bytes) {
    const gpu::NcclCall one{kind, from, to, bytes, binding.call.root, call.reduction()};
    if (bytes > 0) team_->launch({&one, 1}, call.stream);
  };
  switch (binding.call.collective) {
    case Collective::barrier: return launch_one(NcclKind::allreduce, input, input, 1);
    case Collective::bcast: return launch_one(NcclKind::broadcast, output, output, binding.output.size());
    case Collective::reduce: return launch_one(NcclKind::reduce, input, output, binding.input.size());
    case Collective::allreduce: return launch_one(NcclKind::allreduce, input, output, binding.input.size());
    case Collective::allgather: return launch_one(NcclKind::allgather, input, output, binding.input.size());
    case Collective::reduce_scatter_block:
      return launch_one(NcclKind::reduce_scatter, input, output, binding.output.size());
    default: return launch_moves(call, input);
  }
}

void NcclBackend::launch_moves(const DeviceCall& call, std::byte* input) {
  DirectMoves moves(call);
  for (DeviceMove& send : moves.sends) send.data = input + (send.data - call.binding.input.data());
  const auto own_send = std::ranges::find(moves.sends, call.rank, &DeviceMove::peer);
  if (own_send != moves.sends.end()) {
    const auto own_receive = std::ranges::find(moves.receives, call.rank, &DeviceMove::peer);
    if (own_send->bytes > 0 && own_send->data != own_receive->data)
      gpu::driver().copy({own_receive->data, own_send->data, own_send->bytes}, call.stream);
    moves.sends.erase(own_send);
    moves.receives.erase(own_receive);
  }
  transfer(moves.sends, moves.receives, call.stream);
}

void NcclBackend::transfer(std::span<const DeviceMove> sends, std::span<const DeviceMove> receives,
                           gpu::StreamHandle stream) {
  calls_.clear();
  for (const DeviceMove& move : sends)
    if (move.bytes > 0) calls_.push_back({NcclKind::send, move.data, nullptr, move.bytes, move.peer});
  for (const DeviceMove& move : receives)
    if (move.bytes > 0) calls_.push_back({NcclKind::receive, nullptr, move.data, move.bytes, move.peer});
  if (!calls_.empty()) team_->launch(calls_, stream);
}

}  // namespace topocoll
