#include "selection/model.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// Messages that share a link arrive in a bunch, so this part of their overhead does not hide behind their bytes.
constexpr double unhidden_overhead = 0.15;

/// In a node the shortest message moves a pair of cache lines to its writer and then to its reader.
constexpr double flag_traffic = 256;

/// What a message adds on a link. A NIC has longer gaps between messages than that, but a slow link does not.
constexpr double header_bytes = 100;

/// Where a link that is slower than the NICs is busy both ways, handshakes wait in its queue and leave it this idle.
constexpr double idle_for_handshakes = 0.2;

Cost local_work(const Model& model, double bytes, double rate) {
  Cost cost;
  if (bytes > 0) cost.by_level[0] = cost.busy[Cost::rank_time] = model.step_overhead + bytes / rate;
  return cost;
}

}  // namespace

ModelPricing::ModelPricing(const Model& model) : model_(model) {
  for (std::size_t level = 0; level < level_count; ++level) {
    // In a node, reducing an arrival takes the place of copying it.
    const double copying = static_cast<Level>(level) <= Level::node ? 1 / model.copy_rate : 0;
    const LevelModel& link = model.levels[level];
    levels_[level] = {1 / link.flow_bandwidth, 1 / link.rank_bandwidth,
                      std::max(1 / model.reduction_rate - copying, 0.0)};
  }
  for (std::size_t resource = 0; resource < shared_count; ++resource)
    shared_[resource] = 1 / model.bandwidth_of(resource);
}

Cost ModelPricing::price(const Volley& volley, const Direction& way) const {
  const double messages = std::max(way.sends, way.arrivals);
  if (messages <= 0) return {};
  const auto level = static_cast<std::size_t>(volley.level);
  const LevelModel& link = model_.levels[level];
  const Slowness& slowness = levels_[level];
  const bool in_node = volley.level <= Level::node;
  const double bytes = volley.bytes;

  const double carried = in_node ? std::max(bytes, flag_traffic) : bytes;
  const auto load = [&](std::size_t resource) { return volley.shared[resource] * carried * shared_[resource]; };
  const bool shakes_hands = !in_node && bytes > link.eager_limit && way.sends > 0 && way.arrivals > 0;
  const auto far_load = [&](std::size_t resource) {
    const double headers = volley.shared[resource] * header_bytes * shared_[resource];
    return load(resource) + headers +
           (shakes_hands ? idle_for_handshakes * std::max(0.0, load(resource) - load(node_uplinks)) : 0);
  };

  // In a node the rank's own core moves the bytes, and it writes once for all readers.
  const double writes = in_node && way.published ? std::min(way.sends, 1.0) : way.sends;
  const double moving = (in_node ? writes + way.arrivals : messages) * bytes * slowness.rank;
  const double overhead = (way.sends + way.arrivals) * link.overhead;
  const double reducing = way.reduced ? way.arrivals * bytes * slowness.reducing : 0;
  const std::array busy{load(0),
                        load(1),
                        load(2),
                        load(3),
                        std::max(load(node_uplinks), in_node ? 0 : moving),
                        far_load(switch_uplinks),
                        far_load(group_uplinks),
                        far_load(switch_pair),
                        far_load(group_pair),
                        std::max(overhead, in_node ? moving : 0) + reducing};

  const double start = link.latency + (bytes > link.eager_limit ? link.rendezvous : 0) + 2 * link.overhead;
  const double last_message = (messages - 1) * link.overhead + bytes * slowness.flow;
  const double transfer = std::max(moving, busiest_shared(busy));
  const double unhidden =
      in_node ? 0 : unhidden_overhead * std::clamp((way.arrivals - 1) * link.overhead, 0.0, transfer);
  const double seconds = std::max(start + std::max(last_message, transfer), overhead) + unhidden + reducing;
  // Filling in a blank Cost would take longer than all the arithmetic.
  const auto at = [&](std::size_t other) { return other == level ? seconds : 0; };
  return {{at(0), at(1), at(2), at(3), at(4), at(5), at(6)}, busy, seconds};
}

Cost ModelPricing::copy(double bytes) const { return local_work(model_, bytes, model_.copy_rate); }

Cost ModelPricing::reduction(double bytes) const { return local_work(model_, bytes, model_.reduction_rate); }

}  // namespace topocoll
