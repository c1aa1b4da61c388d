#include "algorithms/compose/nesting.hpp"
#include "algorithms/compose/personal.hpp"

namespace topocoll {
namespace {

void direct_scatter(Builder& b, const Task& task) {
  const Slice mine = block_in(Buffer::output, task);
  if (task.rank != task.call.root) return b.recv(task.call.root, mine);
  const Team team = Nesting(task).team(task.rank);
  const Blocks in = blocks_in(Buffer::input, task);
  for (int distance = 1; distance < team.size(); ++distance) {
    const int receiver = team.rank(team.ahead(distance));
    b.send(receiver, in[receiver]);
  }
  b.copy(mine, in[task.rank]);
}

/// The root copies its own block first, while the others' are on their way.
void direct_gather(Builder& b, const Task& task) {
  const Slice mine = block_in(Buffer::input, task);
  if (task.rank != task.call.root) return b.send(task.call.root, mine);
  const Blocks out = blocks_in(Buffer::output, task);
  b.copy(out[task.rank], mine);
  for (int sender = 0; sender < task.size(); ++sender)
    if (sender != task.rank) b.recv(sender, out[sender]);
}

Cost direct_scatter_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const double block = priced_block(scenario);
  const Volley volley = nesting.fan_out(nesting.stage(scenario.size(), scenario.size()), block);
  return scatter_or_gather_round(scenario, pricing, volley) + pricing.copy(block);
}

}  // namespace

Entries direct_scatter_entries() {
  using enum Collective;
  const Algorithm scattering{.name = "direct",
                             .summary = "One message between the root and each rank.",
                             .source = "Classic",
                             .rounds = "1",
                             .bytes = "n (p − 1)/p",
                             .cost = direct_scatter_cost,
                             .emit = direct_scatter};
  Algorithm gathering = scattering;
  gathering.emit = direct_gather;
  return serving({scatter, scatterv}, scattering) + serving({gather, gatherv}, gathering);
}

}  // namespace topocoll
