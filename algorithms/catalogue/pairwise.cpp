#include "algorithms/compose/nesting.hpp"
#include "algorithms/compose/personal.hpp"
#include "algorithms/compose/window.hpp"

namespace topocoll {
namespace {

/// Enough exchanges in flight to hide any latency, and few enough for an MPI's queues to stay short.
constexpr int usual_exchanges = 128;

void exchange_in_turn(Builder& b, const Task& task, int at_once) {
  const Team team = Nesting(task).team(task.rank);
  const Blocks in = blocks_in(Buffer::input, task);
  const Blocks out = blocks_in(Buffer::output, task);
  Window window(b, at_once);
  for (int distance = 1; distance < team.size(); ++distance)
    window.turn([&] {
      const int receiver = team.rank(team.ahead(distance));
      const int sender = team.rank(team.behind(distance));
      b.send(receiver, in[receiver]);
      b.recv(sender, out[sender]);
    });
  b.copy(out[task.rank], in[task.rank]);
}

Cost exchanges_cost(const Scenario& scenario, const Pricing& pricing, int at_once) {
  const Nesting nesting(scenario);
  const double block = priced_block(scenario);
  const int peers = scenario.size() - 1;
  const Cost all_at_once = pricing.round(nesting.shift(1, block, peers));
  const Cost one = pricing.round(nesting.shift(std::max(peers / 2, 1), block));
  return slower(all_at_once, static_cast<double>(peers) / at_once * one) + pricing.copy(block);
}

Entries exchanging(Algorithm algorithm, int (*at_once)(const Scenario&)) {
  algorithm.source = "Classic";
  algorithm.bytes = "n (p − 1)/p";
  algorithm.cost = [=](const Scenario& scenario, const Pricing& pricing) {
    return exchanges_cost(scenario, pricing, at_once(scenario));
  };
  algorithm.emit = [=](Builder& b, const Task& task) { exchange_in_turn(b, task, at_once(task)); };
  return serving({Collective::alltoall, Collective::alltoallv, Collective::alltoallw}, algorithm);
}

}  // namespace

Entries pairwise_entries() {
  return exchanging({.name = "direct",
                     .summary = "Every block goes straight to its receiver, with a window of exchanges in flight.",
                     .rounds = "p − 1, which overlap",
                     .parameters = {Parameter::window}},
                    [](const Scenario& scenario) {
                      return scenario.parameters.window != 0 ? scenario.parameters.window : usual_exchanges;
                    }) +
         exchanging({.name = "pairwise",
                     .summary = "In round j every rank sends to the one j ahead, and finishes that before it goes on.",
                     .rounds = "p − 1"},
                    [](const Scenario& /*scenario*/) { return 1; });
}

}  // namespace topocoll
