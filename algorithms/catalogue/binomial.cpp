#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

Route knomial_tree(const Bearings& at) {
  return down_the_splits(at, at.nesting.splits(at.position), at.blocks.whole(), led_by(at.root));
}

Cost knomial_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost;
  for (const Stage& stage : nesting.stages()) {
    Volley volley = nesting.fan_out(stage, scenario.bytes());
    volley.published = true;
    cost += as_needed(scenario, pricing, volley);
  }
  return cost;
}

bool knomial_fits(const Scenario& scenario) {
  const int radix = std::max(scenario.parameters.radix, scenario.parameters.node_radix);
  return fits_scratch(scenario, scenario.bytes() * (radix - 1));
}

}  // namespace

Entries binomial_entries() {
  using enum Collective;
  static constexpr Parameters blind{.levels = Levels::blind};
  const Algorithm binomial{
      .name = "binomial",
      .summary = "A k-nomial tree over the ranks in rank order, blind to the topology.",
      .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004 (their spanning tree), here for any k",
      .rounds = "⌈log_k p⌉; allreduce twice that",
      .bytes = "n (k − 1) ⌈log_k p⌉",
      .parameters = {Parameter::radix},
      .admits = knomial_fits,
      .reproducible = Parameters{.radix = 2},
      .cost = [](const Scenario& scenario,
                 const Pricing& pricing) { return knomial_cost(pinning(scenario, blind), pricing); },
      .emit = spreading(knomial_tree, blind)};
  const Algorithm glf{
      .name = "glf",
      .summary = "Global links first: a k-nomial tree over the groups, then over each nearer level in turn.",
      .source = "Dorier et al. 2016",
      .rounds = "⌈log_k w⌉ for each level of width w; allreduce twice that",
      .bytes = "n (k − 1) a round; n (g − 1) between g groups in all",
      .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix},
      .admits = knomial_fits,
      .cost = knomial_cost,
      .emit = spreading(knomial_tree)};
  return serving({bcast, multicast, reduce, allreduce}, binomial) + serving({bcast, multicast, reduce, allreduce}, glf);
}

}  // namespace topocoll
