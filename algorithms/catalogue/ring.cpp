#include "algorithms/compose/patterns.hpp"

namespace topocoll {

Route ring_allgather(const Team& team, const Cut& blocks) {
  Route route{team.size() - 1};
  for (int round = 0; round < route.rounds; ++round) {
    route.send(round, team.next(), blocks[team.behind(round)]);
    route.receive(round, team.previous(), blocks[team.behind(round + 1)]);
  }
  return route;
}

Entries ring_entries() {
  using enum Collective;
  return serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter, allreduce},
                 {.name = "ring",
                  .summary = "Each block travels once around a ring in which neighbours share as much as they can.",
                  .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004",
                  .rounds = "p − 1; allreduce twice that",
                  .bytes = "n (p − 1)/p; allreduce twice that",
                  .needs = {.commutative = true},
                  .cost =
                      [](const Scenario& scenario, const Pricing& pricing) {
                        const Volley round = Nesting(scenario).shift(1, scenario.bytes() / scenario.size());
                        return (scenario.size() - 1) * as_needed(scenario, pricing, round) +
                               block_copies(scenario, pricing, false);
                      },
                  .emit = spreading([](const Bearings& at) { return ring_allgather(at.team(), at.blocks); })});
}

}  // namespace topocoll
