#include <algorithm>

#include "algorithms/compose/patterns.hpp"

namespace topocoll {
namespace {

using Reaches = std::vector<int> (*)(int size, int radix);

std::vector<int> powers_up_to(int size, int radix) {
  std::vector<int> reaches{1};
  while (reaches.back() < size) reaches.push_back(static_cast<int>(std::min<long>(long{reaches.back()} * radix, size)));
  return reaches;
}

/// Each rank counts the blocks from its own on. A round takes it from knowing one reach of them to knowing the next.
Route shifting_allgather(const Bearings& at, std::span<const int> reaches) {
  const Team team = at.team();
  const std::size_t origin = at.blocks[team.index()].offset;
  const auto slots = [&](int first, int count) {
    return at.blocks.run_from(team.index(), team.index() + first, team.index() + first + count);
  };

  Route route{.rounds = static_cast<int>(reaches.size()) - 1, .origin = origin};
  for (int round = 0; round < route.rounds; ++round)
    for (int distance = reaches[round]; distance < reaches[round + 1]; distance += reaches[round]) {
      const int count = std::min(reaches[round], reaches[round + 1] - distance);
      route.send(round, team.rank(team.behind(distance)), slots(0, count));
      route.receive(round, team.rank(team.ahead(distance)), slots(distance, count));
    }
  return route;
}

Cost shifting_cost(const Scenario& scenario, const Pricing& pricing, std::span<const int> reaches) {
  const Nesting nesting(scenario);
  Cost cost = block_copies(scenario, pricing, !nesting.in_rank_order());
  for (std::size_t round = 0; round + 1 < reaches.size(); ++round) {
    const int messages = (reaches[round + 1] - 1) / reaches[round];
    const double filled = static_cast<double>(reaches[round + 1] - reaches[round]) / messages / reaches[round];
    Volley volley = nesting.shift(reaches[round], filled * bytes_of_blocks(scenario, reaches[round]), messages);
    volley.published = true;
    cost += as_needed(scenario, pricing, volley);
  }
  // Messages that wrap around the end of the vector pass through scratch.
  return reaches.size() > 2 ? cost + pricing.copy(scenario.bytes()) : cost;
}

Algorithm shifting(std::string_view name, std::string_view summary, std::string_view source, Reaches reaches) {
  const auto reaches_in = [=](const Scenario& scenario) {
    return reaches(scenario.size(), or_else(scenario.parameters.radix, 2));
  };
  return {.name = name,
          .summary = summary,
          .source = source,
          .rounds = "⌈log_k p⌉; allreduce twice that",
          .bytes = "n (p − 1)/p; allreduce twice that",
          .needs = {.commutative = true},
          .parameters = {Parameter::radix},
          .cost = [=](const Scenario& scenario,
                      const Pricing& pricing) { return shifting_cost(scenario, pricing, reaches_in(scenario)); },
          .emit = spreading([=](const Bearings& at) { return shifting_allgather(at, reaches_in(at.task)); })};
}

}  // namespace

Entries circulant_entries() {
  using enum Collective;
  return serving(
             {allgather, allgatherv, reduce_scatter_block, reduce_scatter, allreduce},
             shifting("circulant", "Ranks exchange at the distances ⌈p/k⌉, ⌈p/k²⌉, ... 1, so no round is half empty.",
                      "Träff 2024, here for any k", circulant_skips)) +
         serving({allgather, allgatherv},
                 shifting("bruck", "In round j every rank gets all that the ranks k^j, 2 k^j, ... ahead of it know.",
                          "Bruck's algorithm", powers_up_to));
}

}  // namespace topocoll
