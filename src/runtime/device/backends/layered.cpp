#include "runtime/device/backends/layered.hpp"

#include <algorithm>
#include <map>

#include "runtime/device/waiting.hpp"

namespace topocoll {

LayeredBackend::LayeredBackend(Job& job, MPI_Comm comm, const DeviceSite& site, const Policy& policy,
                               gpu::Stock& stock) {
  std::map<int, int> ranks_on_node;
  for (const Place& place : site.places) {
    node_of_rank_.push_back(place.node);
    seat_of_rank_.push_back(ranks_on_node[place.node]++);
  }
  rails_ = size_of(comm);
  for (const auto& [node, ranks] : ranks_on_node) rails_ = std::min(rails_, ranks);

  const int rank = rank_in(comm);
  team_ = join_nccl(PrivateComm::split(comm, node_of_rank_[rank]), comm);
  const PrivateComm rail = PrivateComm::split(comm, seat_of_rank_[rank]);
  if (seat_of_rank_[rank] >= rails_) return;

  DeviceSite rail_site{{}, {}, site.links, site.mpi_reads_devices};
  for (int member = 0; member < size_of(comm); ++member) {
    if (seat_of_rank_[member] != seat_of_rank_[rank]) continue;
    rail_site.places.push_back(site.places[member]);
    rail_site.gpus.push_back(0);
    nodes_on_rail_.push_back(node_of_rank_[member]);
  }
  // What the user asks of whole calls does not hold for their parts.
  Policy for_rails = policy;
  for_rails.rules.clear();
  for_rails.forced = {};
  rail_.emplace(job, rail, rail_site, std::move(for_rails), stock);
}

Request LayeredBackend::run(const DeviceCall& call) {
  using Kind = gpu::NcclCall::Kind;
  const Binding& binding = call.binding;
  const int root = binding.call.root;
  const bool is_broadcast = binding.call.collective == Collective::bcast;
  const bool starts_here = is_broadcast && node_of_rank_[root] == node_of_rank_[call.rank];
  if (binding.output.size() == 0) return {};

  if (starts_here) {
    std::byte* const data = binding.output.data();
    const gpu::NcclCall whole{Kind::broadcast, data, data, binding.output.size(), seat_of_rank_[root]};
    team_->launch({&whole, 1}, call.stream);
  }
  if (!is_broadcast) launch_by_part(call, Kind::reduce, binding.input.data());
  const Request how = rail_ ? run_rail(call) : Request{};
  if (!starts_here) launch_by_part(call, Kind::broadcast, binding.output.data());
  return how;
}

Extent LayeredBackend::part_of(const DeviceCall& call, int rail) const {
  constexpr std::size_t unit = 256;  // a multiple of every element, and what kernels like to start on
  const std::size_t bytes = call.binding.output.size();
  const std::size_t units = (bytes + unit - 1) / unit;
  const auto start_of = [&](std::size_t index) {
    return std::min(bytes, (units * index + rails_ - 1) / rails_ * unit);
  };
  return {start_of(rail), start_of(rail + 1) - start_of(rail)};
}

/// Each part has its rail's rank for its root.
void LayeredBackend::launch_by_part(const DeviceCall& call, gpu::NcclCall::Kind kind, const std::byte* input) {
  std::vector<gpu::NcclCall> calls;
  for (int rail = 0; rail < rails_; ++rail)
    if (const Extent part = part_of(call, rail); part.size > 0)
      calls.push_back(
          {kind, input + part.offset, call.binding.output.data() + part.offset, part.size, rail, call.reduction()});
  team_->launch(calls, call.stream);
}

Request LayeredBackend::run_rail(const DeviceCall& call) {
  const Extent part = part_of(call, seat_of_rank_[call.rank]);
  if (part.size == 0) return {};
  Arguments on_rail = call.arguments;
  on_rail.receive = {call.binding.output.data() + part.offset,
                     static_cast<MPI_Count>(part.size / call.binding.call.element)};
  if (on_rail.collective == Collective::bcast) {
    on_rail.receive.type = MPI_BYTE;
    on_rail.root =
        static_cast<int>(std::ranges::find(nodes_on_rail_, node_of_rank_[on_rail.root]) - nodes_on_rail_.begin());
  } else {
    on_rail.receive.type = call.arguments.receive.type;
    on_rail.send = {MPI_IN_PLACE, on_rail.receive.count, on_rail.receive.type};
  }
  await_stream(call.stream);
  return rail_->run(on_rail);
}

}  // namespace topocoll
