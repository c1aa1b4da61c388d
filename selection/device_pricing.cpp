#include "selection/device_pricing.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

namespace topocoll {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
/// Stands in where the ranks know no common size. Programs keep such calls on a GPU because they are long.
constexpr std::size_t assumed_bytes = std::size_t{4} << 20;

std::vector<Place> first_of_each_node(const std::vector<Place>& places) {
  std::vector<Place> firsts;
  std::set<int> nodes;
  for (const Place& place : places)
    if (nodes.insert(place.node).second) firsts.push_back(place);
  return firsts;
}

double cheapest_schedule(const Policy& policy, const Placement& placement, const Call& call) {
  const Choice choice = choose_as_asked(policy, placement, call, std::nullopt);
  return choice.algorithm ? predict(policy.model, *choice.algorithm, choice.parameters, placement, call).seconds()
                          : never;
}

bool is_exchange(Collective collective) {
  return is_one_of(collective, {Collective::alltoall, Collective::alltoallv, Collective::alltoallw});
}

}  // namespace

std::vector<Place> device_places(const DeviceSite& site) {
  std::vector<Place> places = site.places;
  for (std::size_t rank = 0; rank < places.size(); ++rank) {
    places[rank].cache = site.gpus[rank];
    places[rank].numa = places[rank].package = 0;
  }
  return places;
}

Policy device_policy(const Policy& policy, bool mpi_reads_devices) {
  Policy adapted = policy;
  adapted.memory = Memory::device;
  Model& model = adapted.model;
  const DeviceModel& gpu = policy.gpu;
  for (std::size_t level = 0; level < level_count; ++level) {
    // Every message is copied into a block and out of one, and the host waits for both.
    LevelModel& link = model.levels[level];
    link.latency += 2 * gpu.completion;
    link.overhead += gpu.launch;
    if (static_cast<Level>(level) == Level::cache) {
      link.latency += gpu.turn;
      link.flow_bandwidth = link.shared_bandwidth = gpu.memory_bandwidth / 2;
      link.rank_bandwidth = gpu.memory_bandwidth;
    } else if (static_cast<Level>(level) <= Level::node) {
      link.flow_bandwidth = gpu.peer_bandwidth;
      link.rank_bandwidth = 2 * gpu.peer_bandwidth;
      link.shared_bandwidth = std::numeric_limits<double>::max();
    } else if (!mpi_reads_devices) {
      link.flow_bandwidth = std::min(link.flow_bandwidth, gpu.host_bandwidth);
      link.rank_bandwidth = std::min(link.rank_bandwidth, gpu.host_bandwidth);
    }
  }
  model.copy_rate = gpu.memory_bandwidth;
  model.reduction_rate = gpu.memory_bandwidth * 2 / 3;
  model.step_overhead = gpu.launch;
  return adapted;
}

DevicePricing::DevicePricing(const Policy& policy, const DeviceSite& site)
    : host_policy_(policy),
      gpu_(policy.gpu),
      device_policy_(device_policy(policy, site.mpi_reads_devices)),
      on_hosts_(site.places, site.links),
      on_devices_(device_places(site), site.links),
      one_per_node_(first_of_each_node(site.places), site.links),
      spread_(on_devices_) {}

double DevicePricing::seconds(Backend backend, Call call) const {
  if (!has_common_size(call.collective)) {
    call.collective = is_exchange(call.collective)              ? Collective::alltoall
                      : call.collective == Collective::scatterv ? Collective::scatter
                                                                : Collective::gather;
    call.bytes = (assumed_bytes / spread_.ranks + 1) * spread_.ranks;
  }
  switch (backend) {
    case Backend::staged: return staged(call);
    case Backend::schedules: return cheapest_schedule(device_policy_, on_devices_, call) + gpu_.completion;
    case Backend::layered: return layered(call);
    case Backend::nccl: return nccl(call, spread_);
    case Backend::nvshmem: return nvshmem(call);
    case Backend::mpi: break;
  }
  return never;
}

double DevicePricing::turns() const { return on_devices_.by_place().census(Level::cache).largest > 1 ? gpu_.turn : 0; }

double DevicePricing::staged(const Call& call) const {
  const double sharers = on_devices_.by_place().census(Level::cache).largest;
  const double copy = gpu_.launch + gpu_.completion + sharers * static_cast<double>(call.bytes) / gpu_.host_bandwidth;
  return (call.bytes > 0 ? 2 * copy + turns() : 0) + cheapest_schedule(host_policy_, on_hosts_, call);
}

/// The rails share each node's NICs, so together they take as long as one rail with all the data.
double DevicePricing::layered(const Call& call) const {
  Spread node = spread_;
  node.ranks = node.ranks_per_node;
  node.nodes = node.groups = 1;
  Call between_nodes = call;
  between_nodes.root = 0;
  return nccl(call, node) + gpu_.nccl_launch + 2 * gpu_.completion +
         cheapest_schedule(device_policy_, one_per_node_, between_nodes);
}

double DevicePricing::network_bandwidth(const Spread& spread) const {
  const Model& model = host_policy_.model;
  const double of_node = std::min(model[Level::network_switch].shared_bandwidth, gpu_.peer_bandwidth);
  return spread.groups > 1 ? std::min(of_node, model.group_pair_bandwidth) : of_node;
}

/// A ring, or for allreduce a tree between the nodes. What NCCL has no collective for goes directly.
double DevicePricing::nccl(const Call& call, const Spread& spread) const {
  using enum Collective;
  const double passes = is_one_of(call.collective, {allreduce, barrier}) ? 2 : 1;
  const bool is_ring = is_one_of(call.collective, {bcast, reduce, allgather, reduce_scatter_block});
  const auto ranks = static_cast<double>(spread.ranks);
  const auto neighbours = static_cast<double>(spread.ranks_per_node);
  double steps = 1;
  double hops = spread.nodes > 1 ? 1 : 0;
  if (is_ring) {
    steps = ranks - 1;
    hops = static_cast<double>(spread.nodes - 1);
  } else if (passes > 1) {
    hops = static_cast<double>(std::bit_width(spread.nodes - 1));
    steps = neighbours - 1 + hops;
  }
  const double hop = host_policy_.model[spread.groups > 1 ? Level::machine : Level::group].latency + gpu_.nccl_step;
  const double bytes =
      static_cast<double>(call.bytes) * (is_one_of(call.collective, {bcast, reduce}) ? 1 : 1 - 1 / ranks);
  const double bandwidth = spread.nodes == 1 ? gpu_.peer_bandwidth
                                             : std::min(network_bandwidth(spread), gpu_.nccl_network_bandwidth) /
                                                   (is_exchange(call.collective) ? neighbours : 1);
  return gpu_.nccl_launch + passes * (steps * gpu_.nccl_step + hops * hop + bytes / bandwidth);
}

/// Every rank puts its data straight to all that need it, with six launches for each.
double DevicePricing::nvshmem(const Call& call) const {
  const auto ranks = static_cast<double>(spread_.ranks);
  const double bytes = static_cast<double>(call.bytes) * (runs_in_slabs(call.collective) ? ranks : 1);
  const double bandwidth = spread_.nodes == 1
                               ? gpu_.peer_bandwidth
                               : network_bandwidth(spread_) / static_cast<double>(spread_.ranks_per_node);
  return 6 * ranks * gpu_.launch + turns() + bytes / bandwidth;
}

}  // namespace topocoll
