#include "algorithms/compose/blocks.hpp"
#include "algorithms/compose/nesting.hpp"

namespace topocoll {
namespace {

void linear_gather(Builder& b, const Task& task) {
  const Blocks out({Buffer::output, 0, task.call.bytes}, task.size());
  const Slice mine{Buffer::input, 0, out[0].size};
  if (task.rank != task.call.root) return b.send(task.call.root, mine);
  b.copy(out[task.rank], mine);
  for (int rank = 0; rank < task.size(); ++rank)
    if (rank != task.rank) b.recv(rank, out[rank]);
}

void linear_scatter(Builder& b, const Task& task) {
  const Blocks in({Buffer::input, 0, task.call.bytes}, task.size());
  const Slice mine{Buffer::output, 0, in[0].size};
  if (task.rank != task.call.root) return b.recv(task.call.root, mine);
  for (int rank = 0; rank < task.size(); ++rank)
    if (rank != task.rank) b.send(rank, in[rank]);
  b.copy(mine, in[task.rank]);
}

void linear_scan(Builder& b, const Task& task) {
  const Slice in{Buffer::input, 0, task.call.bytes};
  const Slice out{Buffer::output, 0, task.call.bytes};
  b.skip_to(task.rank);
  task.rank == 0 ? b.copy(out, in) : b.reduce(out, from(task.rank - 1), in);
  b.next_round();
  if (task.rank + 1 < task.size()) b.send(task.rank + 1, task.rank == 0 ? in : out);
}

Cost linear_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const int ranks = scenario.size();
  if (scenario.call.collective == Collective::scan)
    return (ranks - 1) * pricing.round(nesting.fan_out(nesting.stage(ranks, 2), scenario.bytes()).reversed());
  return pricing.round(nesting.fan_out(nesting.stage(ranks, ranks), scenario.bytes() / ranks));
}

Algorithm linear_entry(Collective collective, void (*emit)(Builder&, const Task&)) {
  return {.name = "linear",
          .collective = collective,
          .summary = "One message for each rank.",
          .source = "Classic",
          .rounds = "p − 1",
          .bytes = "n",
          .reproducible = Parameters{},
          .cost = linear_cost,
          .emit = emit};
}

}  // namespace

Entries linear_entries() {
  return {linear_entry(Collective::gather, linear_gather), linear_entry(Collective::scatter, linear_scatter),
          linear_entry(Collective::scan, linear_scan)};
}

}  // namespace topocoll
