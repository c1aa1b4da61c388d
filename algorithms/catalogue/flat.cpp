#include "algorithms/compose/exchange.hpp"
#include "algorithms/compose/trees.hpp"

// With no radix and no levels, all ranks form one split, and everything takes one round.

namespace topocoll {
namespace {

constexpr Parameters one_split{.levels = Levels::blind};

Route all_to_all_allgather(const Bearings& at) {
  return exchange_down(at, at.nesting.splits(at.position), at.blocks.whole(), {{0, at.task.size()}, at.blocks});
}

Cost all_to_all_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost = block_copies(scenario, pricing, false);
  for (const Stage& stage : nesting.stages()) {
    Volley usual = nesting.exchange(stage, scenario.bytes() / scenario.size());
    usual.published = true;
    cost += slower(as_needed(scenario, pricing, usual),
                   knomial_round(scenario, pricing, nesting, stage, bytes_of_blocks(scenario, 1)));
  }
  return cost;
}

/// Every rank reduces a share, and the root collects them.
Route divided_reduce(const Bearings& at) { return then(knomial_scatter(at), all_to_all_allgather(at)); }

Cost divided_reduce_cost(const Scenario& scenario, const Pricing& pricing) {
  return all_to_all_cost(scenario, pricing) + knomial_scatter_cost(scenario, pricing);
}

Algorithm flat_entry(std::string_view summary, std::string_view rounds, const RouteOf& route,
                     Cost (*cost)(const Scenario&, const Pricing&)) {
  return {.name = "flat",
          .summary = summary,
          .source = "Classic",
          .rounds = rounds,
          .bytes = "n; allreduce and reduce twice that",
          .needs = {.one_node = true},
          .cost = pinning(cost, one_split),
          .emit = spreading(route, one_split)};
}

}  // namespace

Entries flat_entries() {
  using enum Collective;
  const Algorithm blocks =
      flat_entry("Every rank publishes its block once for all the others, and reduces its own share.", "1; allreduce 2",
                 all_to_all_allgather, all_to_all_cost);
  Algorithm pairwise = blocks;
  pairwise.name = "pairwise";
  pairwise.summary = "Every rank exchanges one block with each other rank, starting with the next.";
  pairwise.rounds = "1, of p − 1 messages";
  pairwise.bytes = "n (p − 1)/p";
  pairwise.needs = {};

  return serving({bcast, multicast},
                 flat_entry("The root publishes the data once for all the others.", "1", knomial_tree, knomial_cost)) +
         serving({reduce}, flat_entry("Every rank reduces a share, and the root collects them.", "2", divided_reduce,
                                      divided_reduce_cost)) +
         serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter, allreduce}, blocks) +
         serving({allgather, allgatherv, reduce_scatter_block, reduce_scatter}, pairwise);
}

}  // namespace topocoll
