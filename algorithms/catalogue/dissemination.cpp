#include "algorithms/compose/nesting.hpp"

namespace topocoll {
namespace {

void dissemination_barrier(Builder& b, const Task& task) {
  const Team team = Nesting(task).team(task.rank);
  for (int distance = 1; distance < team.size(); distance *= 2) {
    b.signal(team.rank(team.ahead(distance)));
    b.await(team.rank(team.behind(distance)));
    b.after(b.rounds_since(0));
  }
}

Cost dissemination_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost;
  for (int distance = 1; distance < scenario.size(); distance *= 2) cost += pricing.round(nesting.shift(distance, 0));
  return cost;
}

}  // namespace

Entries dissemination_entries() {
  return {{.name = "dissemination",
           .collective = Collective::barrier,
           .summary = "In round j every rank signals the one 2^j ahead.",
           .source = "Classic",
           .rounds = "⌈lg p⌉",
           .bytes = "0",
           .cost = dissemination_cost,
           .emit = dissemination_barrier}};
}

}  // namespace topocoll
