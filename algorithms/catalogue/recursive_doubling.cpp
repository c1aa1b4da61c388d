#include "algorithms/compose/doubling.hpp"

namespace topocoll {
namespace {

Route doubling_allgather(const Bearings& at) {
  const std::vector<Split> splits = at.nesting.splits(at.position);
  Route route;
  for (auto split = splits.rbegin(); split != splits.rend(); ++split, ++route.rounds) {
    const Doubling doubling(*split, Domains(nullptr), at.position);
    const auto blocks_of = [&](int part) { return at.blocks.run((*split)[part].first, (*split)[part].end); };
    for (const Run listener : doubling.listeners())
      route.send(route.rounds, at.rank_at(listener.first), blocks_of(split->mine()));
    for (int step = 1; step < split->parts(); ++step) {
      const int part = (split->mine() + split->parts() - step) % split->parts();
      route.receive(route.rounds, at.rank_at(doubling.informant(part).first), blocks_of(part));
    }
  }
  return route;
}

void doubling_allreduce(Builder& b, const Task& task) {
  with_bearings(task, [&](const Bearings& at) {
    sum_by_doubling(b, at, at.nesting.splits(at.position), Domains(nullptr), {Buffer::input, 0, task.call.bytes});
  });
}

Cost doubling_blocks_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost = block_copies(scenario, pricing, !nesting.in_rank_order());
  for (const Stage& stage : nesting.stages())
    cost += as_needed(scenario, pricing, doubling_volley(nesting, stage, 1, bytes_of_blocks(scenario, stage.part)));
  return cost;
}

Cost doubling_allreduce_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost;
  for (const Stage& stage : nesting.stages()) {
    Volley volley = doubling_volley(nesting, stage, 1, scenario.bytes());
    volley.reduced = true;
    cost += pricing.round(volley);
  }
  return cost;
}

}  // namespace

Entries recursive_doubling_entries() {
  using enum Collective;
  const Algorithm doubling{
      .name = "recursive_doubling",
      .summary = "Ever larger runs of ranks tell each other all they know, k runs at a time, nearest first.",
      .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004, here for any p and k",
      .rounds = "⌈log_k p⌉",
      .bytes = "n (p − 1)/p",
      .parameters = {Parameter::levels, Parameter::radix},
      .cost = doubling_blocks_cost,
      .emit = spreading(doubling_allgather)};

  Algorithm halving = doubling;
  halving.name = "recursive_halving";
  halving.summary = "Recursive doubling reversed: ranks hand over the parts that others keep, farthest first.";
  halving.needs.commutative = true;

  Algorithm summing = doubling;
  summing.bytes = "n (k − 1) ⌈log_k p⌉";
  summing.admits = [](const Scenario& scenario) {
    return fits_scratch(scenario, scenario.bytes() * (scenario.parameters.radix - 1));
  };
  summing.reproducible = rank_order_halving;
  summing.cost = doubling_allreduce_cost;
  summing.emit = doubling_allreduce;

  return serving({allgather, allgatherv}, doubling) + serving({reduce_scatter_block, reduce_scatter}, halving) +
         serving({allreduce}, summing);
}

}  // namespace topocoll
