#include <utility>

#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

Route ring_allgather(const Bearings& at) {
  const Team team = at.team();
  Route route{team.size() - 1};
  for (int round = 0; round < route.rounds; ++round) {
    route.send(round, team.next(), at.blocks[team.behind(round)]);
    route.receive(round, team.previous(), at.blocks[team.behind(round + 1)]);
  }
  return route;
}

/// The slowest block's journey, or the time for all blocks to pass the slowest link.
Cost ring_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const double largest = bytes_of_blocks(scenario, 1);
  Cost journey;
  int domains = scenario.size();
  for (const Tier& tier : nesting.lineup().hierarchy().tiers()) {
    const Volley hop{.level = tier.level, .bytes = largest, .sends = 1, .arrivals = 1};
    journey += (std::exchange(domains, tier.domains()) - tier.domains()) * as_needed(scenario, pricing, hop);
  }
  const Cost round = as_needed(scenario, pricing, nesting.shift(1, scenario.bytes() / scenario.size()));
  // A ring has no slack, so a link between groups idles whenever the one before it has been held up.
  const double idling = nesting.lineup().census(Level::group).domains > 1 ? 1.25 : 1;
  return slower(journey, idling * pipelined(round, scenario.size() - 1, scenario.size())) +
         block_copies(scenario, pricing, false);
}

Route scatter_then_ring(const Bearings& at) {
  return sparing(at.task.call.root, at.task.rank, then(knomial_scatter(at), ring_allgather(at)));
}

}  // namespace

Entries ring_entries() {
  using enum Collective;
  const Algorithm ring{
      .name = "ring",
      .summary = "Each block travels once around a ring in which neighbours share as much as they can.",
      .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004",
      .rounds = "p − 1; allreduce twice that",
      .bytes = "n (p − 1)/p; allreduce twice that",
      .needs = {.commutative = true},
      .cost = ring_cost,
      .emit = spreading(ring_allgather)};

  Algorithm scatter_allgather = ring;
  scatter_allgather.name = "scatter_allgather";
  scatter_allgather.summary = "A k-nomial scatter and then a ring allgather; reversed, a reduce-scatter and a gather.";
  scatter_allgather.rounds = "⌈log_k p⌉ + p − 1";
  scatter_allgather.bytes = "2n (p − 1)/p";
  scatter_allgather.parameters = {Parameter::radix};
  scatter_allgather.cost = [](const Scenario& scenario, const Pricing& pricing) {
    return knomial_scatter_cost(scenario, pricing) + ring_cost(scenario, pricing);
  };
  scatter_allgather.emit = spreading(scatter_then_ring);

  return serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter, allreduce}, ring) +
         serving({bcast, multicast, reduce}, scatter_allgather);
}

}  // namespace topocoll
