#include "selection/model.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// Messages that share a link arrive in a bunch, so this part of their overhead does not hide behind their bytes.
constexpr double unhidden_overhead = 0.2;

/// In a node the shortest message moves a pair of cache lines to its writer and then to its reader.
constexpr double flag_traffic = 256;

/// Where a link that is slower than the NICs is busy both ways, handshakes wait in its queue and leave it idle.
void delay_handshakes(Cost& cost) {
  constexpr double idle_part = 0.2;
  for (std::size_t link = switch_uplinks; link <= Cost::group_pair; ++link)
    cost.busy[link] += idle_part * std::max(0.0, cost.busy[link] - cost.busy[node_uplinks]);
}

Cost local_work(const Model& model, double bytes, double rate) {
  Cost cost;
  if (bytes > 0) cost.by_level[0] = cost.busy[Cost::rank_time] = model.step_overhead + bytes / rate;
  return cost;
}

}  // namespace

Cost ModelPricing::round(const Volley& volley) const {
  const double messages = std::max(volley.sends, volley.arrivals);
  if (messages <= 0) return {};
  const LevelModel& link = model_[volley.level];
  const bool in_node = volley.level <= Level::node;
  const double bytes = volley.bytes;

  Cost cost;
  const double carried = in_node ? std::max(bytes, flag_traffic) : bytes;
  for (std::size_t level = 0; level < level_count; ++level)
    if (volley.shared[level] > 0)
      cost.busy[level] = volley.shared[level] * carried / model_.levels[level].shared_bandwidth;
  cost.busy[Cost::group_pair] = volley.between_groups * bytes / model_.group_pair_bandwidth;
  if (!in_node && bytes > link.eager_limit && volley.sends > 0 && volley.arrivals > 0) delay_handshakes(cost);
  const double contention = std::ranges::max(cost.busy);

  // In a node the rank's own core moves the bytes, and it writes once for all readers.
  const double writes = in_node && volley.published ? std::min(volley.sends, 1.0) : volley.sends;
  const double moving = (in_node ? writes + volley.arrivals : messages) * bytes / link.rank_bandwidth;
  const double overhead = (volley.sends + volley.arrivals) * link.overhead;
  // In a node, reducing an arrival takes the place of copying it.
  const double per_byte = 1 / model_.reduction_rate - (in_node ? 1 / model_.copy_rate : 0);
  const double reducing = volley.reduced ? volley.arrivals * bytes * std::max(per_byte, 0.0) : 0;
  cost.busy[Cost::rank_time] = std::max(overhead, in_node ? moving : 0) + reducing;
  if (!in_node) cost.busy[node_uplinks] = std::max(cost.busy[node_uplinks], moving);

  const double start = link.latency + (bytes > link.eager_limit ? link.rendezvous : 0) + 2 * link.overhead;
  const double last_message = (messages - 1) * link.overhead + bytes / link.flow_bandwidth;
  const double transfer = std::max(moving, contention);
  const double unhidden =
      in_node ? 0 : unhidden_overhead * std::clamp((volley.arrivals - 1) * link.overhead, 0.0, transfer);
  const double seconds = std::max(start + std::max(last_message, transfer), overhead) + unhidden + reducing;
  cost.by_level[static_cast<std::size_t>(volley.level)] = cost.longest_round = seconds;
  return cost;
}

Cost ModelPricing::copy(double bytes) const { return local_work(model_, bytes, model_.copy_rate); }

Cost ModelPricing::reduction(double bytes) const { return local_work(model_, bytes, model_.reduction_rate); }

}  // namespace topocoll
