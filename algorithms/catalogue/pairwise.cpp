#include "algorithms/compose/blocks.hpp"
#include "algorithms/compose/nesting.hpp"

namespace topocoll {
namespace {

void pairwise_alltoall(Builder& b, const Task& task) {
  const Team team = Nesting(task).team(task.rank);
  const Blocks in({Buffer::input, 0, task.call.bytes}, team.size());
  const Blocks out({Buffer::output, 0, task.call.bytes}, team.size());
  for (int distance = 1; distance < team.size(); ++distance, b.next_round()) {
    const int receiver = team.rank(team.ahead(distance));
    const int sender = team.rank(team.behind(distance));
    b.send(receiver, in[receiver]);
    b.recv(sender, out[sender]);
  }
  b.copy(out[task.rank], in[task.rank]);
}

Cost pairwise_cost(const Scenario& scenario, const Pricing& pricing) {
  const double block = scenario.bytes() / scenario.size();
  return pricing.round(Nesting(scenario).shift(1, block, scenario.size() - 1)) + pricing.copy(block);
}

}  // namespace

Entries pairwise_entries() {
  return {{.name = "pairwise",
           .collective = Collective::alltoall,
           .summary = "In round j every rank sends to the one j ahead.",
           .source = "Classic",
           .rounds = "p − 1",
           .bytes = "n (p − 1)/p",
           .cost = pairwise_cost,
           .emit = pairwise_alltoall}};
}

}  // namespace topocoll
