#include "algorithms/compose/redistribution.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// A chunk overlaps at most so many equal blocks, which then need no relay.
constexpr int dealing_radix = 4;

Run parts_touching(const Cut& cut, Extent range) {
  return {cut.part_at(range.offset), cut.part_at(end_of(range) - (range.size > 0 ? 1 : 0)) + 1};
}

/// A tree between one rank, the hub, and those that have the parts of a cut.
struct Deal {
  int hub;  ///< its position
  Extent range;
  const Cut& cut;
  Run parts;
  std::function<int(int)> position_of;
  bool towards_hub;
};

class Redistribution {
 public:
  Redistribution(const Bearings& at, const Cut& chunks, const std::function<int(int)>& holder_of)
      : at_(at), chunks_(chunks), holder_of_(holder_of) {
    route_.rounds = has_varying_counts(at.task.call.collective) ? rounds_for(at.task.size(), dealing_radix) : 1;
  }

  Route route(std::optional<int> held) && {
    if (is_long(at_.position)) serve_as_hub(scatter_of(at_.position));
    const Run own_chunks = parts_touching(chunks_, at_.blocks[at_.position]);
    for (int chunk = own_chunks.first; chunk < own_chunks.end && !is_long(at_.position); ++chunk)
      serve_as_part(gather_of(chunk), at_.position);
    if (held && chunks_[*held].size > 0) serve_as_hub(gather_of(*held));
    if (held) {
      const Run blocks = parts_touching(at_.blocks, chunks_[*held]);
      if (is_long(blocks.first)) serve_as_part(scatter_of(blocks.first), *held);
      if (size_of(blocks) > 1 && is_long(blocks.end - 1)) serve_as_part(scatter_of(blocks.end - 1), *held);
    }
    // Two ranks may meet in several trees, and must agree on the order.
    std::ranges::stable_sort(route_.legs, {}, [](const Leg& leg) { return leg.range.offset; });
    return std::move(route_);
  }

 private:
  bool is_long(int block) const { return size_of(parts_touching(chunks_, at_.blocks[block])) > 2; }

  Deal scatter_of(int block) const {
    return {block, at_.blocks[block], chunks_, parts_touching(chunks_, at_.blocks[block]), holder_of_, false};
  }

  /// Long blocks can only lie at a chunk's ends.
  Deal gather_of(int chunk) const {
    Run blocks = parts_touching(at_.blocks, chunks_[chunk]);
    if (is_long(blocks.first)) ++blocks.first;
    if (!blocks.empty() && is_long(blocks.end - 1)) --blocks.end;
    return {holder_of_(chunk), chunks_[chunk], at_.blocks, blocks, std::identity{}, true};
  }

  static Run branch_of(Run parts, int branch) {
    const auto start = [&](long index) {
      return parts.first + static_cast<int>(size_of(parts) * index / dealing_radix);
    };
    return {start(branch), start(branch + 1)};
  }

  void add_leg(const Deal& deal, int depth, int peer, Run branch, bool is_parent) {
    if (peer == at_.position) return;
    const int round = deal.towards_hub ? route_.rounds - 1 - depth : depth;
    const Extent range = intersection(deal.range, deal.cut.run(branch.first, branch.end));
    is_parent == deal.towards_hub ? route_.receive(round, at_.rank_at(peer), range)
                                  : route_.send(round, at_.rank_at(peer), range);
  }

  void lead(const Deal& deal, int depth, Run parts) {
    for (int index = 0; index < dealing_radix; ++index)
      if (const Run branch = branch_of(parts, index); !branch.empty())
        add_leg(deal, depth, deal.position_of(branch.first), branch, true);
  }

  void serve_as_hub(const Deal& deal) { lead(deal, 0, deal.parts); }

  /// A branch is led by its first part.
  void serve_as_part(const Deal& deal, int part) {
    if (!holds(deal.parts, part)) return;
    Run parts = deal.parts;
    for (int depth = 0, parent = deal.hub; depth == 0 || size_of(parts) > 1; ++depth) {
      if (depth > 0 && parts.first == part) lead(deal, depth, parts);
      int index = 0;
      while (!holds(branch_of(parts, index), part)) ++index;
      parts = branch_of(parts, index);
      if (parts.first == part) add_leg(deal, depth, parent, parts, false);
      parent = deal.position_of(parts.first);
    }
  }

  const Bearings& at_;
  const Cut& chunks_;
  const std::function<int(int)>& holder_of_;
  Route route_;
};

}  // namespace

Route redistribute(const Bearings& at, const Cut& chunks, const std::function<int(int)>& holder_of,
                   std::optional<int> held) {
  return Redistribution(at, chunks, holder_of).route(held);
}

Cost redistribution_cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, int holders) {
  const double chunk = std::max(scenario.bytes() / holders, static_cast<double>(scenario.call.element));
  Cost cost;
  for (double left = bytes_of_blocks(scenario, 1); left > 0;) {
    const double branches = std::clamp(left / chunk, 1.0, 1.0 * dealing_radix);
    Volley volley = nesting.exchange(nesting.stage(scenario.size(), 2), std::max(left / branches, chunk));
    volley.sends = branches;
    // The others that use its NIC have a chunk each at most.
    volley.shared[node_uplinks] = volley.shared[node_uplinks] * chunk / volley.bytes + (branches - 1);
    if (volley.level <= Level::node) volley.shared[node_uplinks] = 0;
    for (std::size_t link = switch_uplinks; link < shared_count; ++link) volley.shared[link] *= chunk / volley.bytes;
    cost += copied_only(scenario, pricing, volley);
    left = left / branches > 1.5 * chunk ? left / branches : 0;
  }
  return cost;
}

}  // namespace topocoll
