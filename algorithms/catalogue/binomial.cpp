#include "algorithms/compose/trees.hpp"

namespace topocoll {

Entries binomial_entries() {
  using enum Collective;
  constexpr Parameters blind{.levels = Levels::blind};
  const Algorithm binomial{
      .name = "binomial",
      .summary = "A k-nomial tree over the ranks in rank order, blind to the topology.",
      .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004 (their spanning tree), here for any k",
      .rounds = "⌈log_k p⌉; allreduce twice that",
      .bytes = "n (k − 1) ⌈log_k p⌉",
      .parameters = {Parameter::radix},
      .admits = fan_in_fits_scratch,
      .reproducible = Parameters{.radix = 2},
      .cost = pinning(knomial_cost, blind),
      .emit = spreading(knomial_tree, blind)};
  const Algorithm glf{
      .name = "glf",
      .summary = "Global links first: a k-nomial tree over the groups, then over each nearer level in turn.",
      .source = "Dorier et al. 2016",
      .rounds = "⌈log_k w⌉ for each level of width w; allreduce twice that",
      .bytes = "n (k − 1) a round; n (g − 1) between g groups in all",
      .parameters = {Parameter::radix, Parameter::node_radix},
      .admits = fan_in_fits_scratch,
      .cost = pinning(knomial_cost, all_levels),
      .emit = spreading(knomial_tree, all_levels)};
  Algorithm knomial = glf;
  knomial.name = "knomial";
  knomial.summary =
      "A k-nomial tree over ranks sorted by place, which follows only the levels that repay their rounds.";
  knomial.source = "GLF of Dorier et al. 2016, with a choice of levels";
  knomial.bytes = "n (k − 1) a round";
  knomial.parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix};
  knomial.cost = knomial_cost;
  knomial.emit = spreading(knomial_tree);

  const auto rooted = [](const Algorithm& tree) { return serving({bcast, multicast, reduce, allreduce}, tree); };
  return rooted(binomial) + rooted(glf) + rooted(knomial);
}

}  // namespace topocoll
