#include "algorithms/compose/exchange.hpp"
#include "algorithms/compose/redistribution.hpp"

namespace topocoll {
namespace {

/// One segment's latency hides behind the next one's bytes.
int exchange_window(const Scenario& scenario) { return or_else(scenario.parameters.window, 2); }

/// `first_sharing` says who has which part of a segment at the start of the allgather.
Route pipelined_exchange(const Bearings& at, const std::function<Cut(Extent)>& first_sharing) {
  const std::vector<Split> splits = at.nesting.splits(at.position);
  return pipelined(at.blocks.whole(), at.blocks.unit(), at.task.parameters.segments, exchange_window(at.task),
                   [&](int /*segment*/, Extent range) {
                     const Sharing start{{0, at.task.size()}, first_sharing(range)};
                     return as_needed(at.task.call.collective, exchange_down(at, splits, range, start));
                   });
}

Route mixed_radix_route(const Bearings& at) {
  const bool has_blocks = at.task.call.collective != Collective::allreduce;
  return pipelined_exchange(
      at, [&](Extent range) { return has_blocks ? at.blocks : Cut(range, at.task.size(), at.blocks.unit()); });
}

Route rebalanced_route(const Bearings& at) {
  const Cut even(at.blocks.whole(), at.task.size(), at.blocks.unit());
  const Route levelling = redistribute(at, even, std::identity{}, at.position);
  const Route exchange = pipelined_exchange(at, [&](Extent /*range*/) { return even; });
  return at.task.call.collective == Collective::allgatherv ? then(levelling, exchange)
                                                           : then(exchange, reversed(levelling));
}

/// A segment of an allgather starts at the few ranks whose blocks it holds, and each of them sends its whole block.
Cost first_round_of_blocks(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting, const Stage& top,
                           int segments) {
  const double segment = scenario.bytes() / segments;
  Volley volley = nesting.exchange(top, std::min(segment, scenario.bytes() / scenario.size()));
  const double in_group =
      std::min(1.0, 1.0 * scenario.size() / segments / nesting.lineup().census(Level::group).largest);
  volley.shared[group_uplinks] *= in_group;
  volley.shared[group_pair] *= in_group;
  volley.shared[switch_pair] *= in_group;
  Volley largest = nesting.fan_out(top, std::min(segment, bytes_of_blocks(scenario, 1)));
  volley.published = largest.published = true;
  return slower(as_needed(scenario, pricing, volley), as_needed(scenario, pricing, largest));
}

Cost mixed_radix_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const std::vector<Stage> stages = nesting.stages();
  const int segments = or_else(scenario.parameters.segments, 1);
  const double bytes = scenario.bytes() / segments;
  Cost segment = exchange_cost(scenario, pricing, nesting, stages, bytes);
  if (scenario.call.collective != Collective::allreduce && !stages.empty()) {
    Cost burst = first_round_of_blocks(scenario, pricing, nesting, stages.front(), segments);
    // Few ranks send in it, and so the other segments leave them most of their NICs.
    if (segments > 1 && burst.busy[node_uplinks] > 0) burst = 0.65 * burst;
    // The segments in flight start at different nodes, unless one node's blocks fill them all.
    const double of_one_node = bytes_of_blocks(scenario, nesting.lineup().census(Level::node).largest);
    burst.busy = (std::min(1.0, of_one_node / bytes / exchange_window(scenario)) * burst).busy;
    segment =
        alongside(segment, burst + exchange_cost(scenario, pricing, nesting, std::span(stages).subspan(1), bytes));
  }
  // Rounds that overlap leave a NIC idle now and then, the more so where a segment starts at only a few nodes.
  const double idling = segments > 1 && scenario.call.collective != Collective::allreduce ? 0.3 : 0.1;
  if (segments == 1) segment.delay(idling * segment.busy[node_uplinks]);
  segment.busy[node_uplinks] *= 1 + idling;
  return pipelined(segment, segments, exchange_window(scenario)) +
         block_copies(scenario, pricing, !nesting.in_rank_order());
}

Cost rebalanced_cost(const Scenario& scenario, const Pricing& pricing) {
  Scenario level = scenario;
  level.call.largest_block = 0;
  return redistribution_cost(scenario, pricing, Nesting(scenario), scenario.size()) + mixed_radix_cost(level, pricing);
}

}  // namespace

Entries mixed_radix_entries() {
  using enum Collective;
  const Algorithm exchange{
      .name = "mixed_radix",
      .summary = "A pipelined exchange, k parts at a time, in which every rank of a node or group carries a share.",
      .source = "The hybrids of Chan, Heimlich, Purkayastha and van de Geijn 2004, here for unequal parts",
      .rounds = "⌈log_k w⌉ for each level of width w, allreduce twice that, + s − 1",
      .bytes = "about n (1 + 1/k²), through each NIC too; allreduce twice that",
      .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix, Parameter::segments,
                     Parameter::window},
      .reproducible = rank_order_halving,
      .cost = mixed_radix_cost,
      .emit = following(mixed_radix_route)};

  Algorithm rebalanced = exchange;
  rebalanced.name = "rebalanced";
  rebalanced.summary = "For very unequal blocks: the shares are evened out, and the mixed-radix exchange follows.";
  rebalanced.rounds = "1 to ⌈log_4 p⌉ + those of mixed_radix";
  rebalanced.bytes = "the largest block + those of mixed_radix";
  rebalanced.cost = rebalanced_cost;
  rebalanced.emit = following(rebalanced_route);

  return serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter, allreduce}, exchange) +
         serving({allgatherv, reduce_scatter}, rebalanced);
}

}  // namespace topocoll
