#include <algorithm>

#include "algorithms/compose/doubling.hpp"
#include "algorithms/compose/exchange.hpp"
#include "algorithms/compose/follow.hpp"

namespace topocoll {
namespace {

/// Reduce-scatters within the domains, doubles between them on the shares alone, and allgathers within them.
void hybrid_allreduce(Builder& b, const Bearings& at, std::span<const Split> splits, std::size_t outer,
                      Domains domains) {
  const Extent whole = at.blocks.whole();
  const Sharing sharing = Sharing::evenly(whole, domains.holding(at.position), at.blocks.unit());
  const Extent share = sharing.share_of(at.position);
  const Route allgather = exchange_down(at, splits.subspan(outer), whole, sharing);
  const Slice input{Buffer::input, 0, whole.size};
  const Slice output{Buffer::output, 0, whole.size};

  const Slice mine = size_of(sharing.owners) == 1 ? input : b.scratch(share.size);
  follow(b, reversed(allgather), {whole.size, {{0, input}}, {{share.offset, mine}}});
  sum_by_doubling(b, at, splits.first(outer), domains, mine);
  follow(b, allgather, {whole.size, {{share.offset, output.part(share.offset, share.size)}}, {{0, output}}});
}

void doubling_at_the_top(Builder& b, const Task& task) {
  with_bearings(task, [&](const Bearings& at) {
    const std::vector<Split> splits = at.nesting.splits(at.position);
    if (splits.empty()) return hybrid_allreduce(b, at, splits, 0, Domains(nullptr));
    Tier parts{splits.front().level(), {0}};
    for (int part = 0; part < splits.front().parts(); ++part) parts.starts.push_back(splits.front()[part].end);
    hybrid_allreduce(b, at, splits, 1, Domains(&parts));
  });
}

/// Lanes run between whole nodes, whatever else the parameters follow.
Scenario following_nodes(const Scenario& scenario) {
  return scenario.parameters.levels > Levels::node ? scenario : pinning(scenario, {.levels = Levels::node});
}

void doubling_between_nodes(Builder& b, const Task& task) {
  with_bearings({following_nodes(task), task.rank}, [&](const Bearings& at) {
    const std::vector<Split> splits = at.nesting.splits(at.position);
    const auto outer = std::ranges::count_if(splits, [](const Split& split) { return split.level() > Level::node; });
    hybrid_allreduce(b, at, splits, outer, at.nesting.domains(Level::node));
  });
}

/// With the whole vector as its one element, a node has a single lane.
void doubling_between_leaders(Builder& b, const Task& task) {
  Task undivided = task;
  undivided.call.element = std::max(task.call.bytes, task.call.element);
  doubling_between_nodes(b, undivided);
}

Cost leaders_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(following_nodes(scenario));
  const int members = nesting.lineup().census(Level::node).largest;
  Cost cost;
  for (const Stage& stage : nesting.stages()) {
    if (stage.level <= Level::node) {
      cost += as_needed(scenario, pricing, nesting.fan_out(stage, scenario.bytes()));
      continue;
    }
    Volley volley = doubling_volley(nesting, stage, members, scenario.bytes()).by_one_in(members);
    volley.reduced = true;
    cost += pricing.round(volley);
  }
  return cost;
}

Cost hybrid_cost(const Scenario& scenario, const Pricing& pricing, bool between_nodes) {
  const Nesting nesting(scenario);
  const std::vector<Stage> stages = nesting.stages();
  if (stages.empty()) return {};
  const std::size_t outer =
      between_nodes ? std::ranges::count_if(stages, [](const Stage& stage) { return stage.level > Level::node; }) : 1;
  Cost cost = exchange_cost(scenario, pricing, nesting, std::span(stages).subspan(outer), scenario.bytes());
  const int members = outer == 0 ? 1 : stages[outer - 1].part;
  const int fewest = between_nodes ? nesting.lineup().census(Level::node).smallest : stages.front().smallest;
  for (const Stage& stage : std::span(stages).first(outer)) {
    Volley volley = doubling_volley(nesting, stage, members, scenario.bytes() / members);
    // A rank of the smallest domain has the largest share, in the most pieces.
    const double pieces = std::min(1.0 * members / fewest + (members == fewest || stage.level > Level::node ? 0 : 1),
                                   scenario.bytes() / static_cast<double>(scenario.call.element));
    volley.sends *= std::max(pieces, 1.0);
    volley.arrivals *= std::max(pieces, 1.0);
    volley.reduced = true;
    cost += pricing.round(volley);
  }
  return cost;
}

/// A rank hears its whole share from each other part at once.
bool shares_fit_scratch(const Scenario& scenario, bool between_nodes) {
  const double arriving = scenario.bytes() * (std::max(scenario.parameters.radix, scenario.parameters.node_radix) - 1);
  if (fits_scratch(scenario, arriving)) return true;
  const Nesting nesting(scenario);
  if (between_nodes) return fits_scratch(scenario, arriving / nesting.lineup().census(Level::node).smallest);
  const std::vector<Stage> stages = nesting.stages();
  return stages.empty() || fits_scratch(scenario, arriving / stages.front().smallest);
}

}  // namespace

Entries hybrid_entries() {
  const Algorithm hybrid{
      .name = "hybrid",
      .collective = Collective::allreduce,
      .summary = "The mixed-radix exchange, but its two middle rounds are one, in which whole shares are swapped.",
      .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004",
      .rounds = "2 ⌈log_k p⌉ − 1",
      .bytes = "about 2n + n k²/p",
      .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix},
      .admits = [](const Scenario& scenario) { return shares_fit_scratch(scenario, false); },
      .reproducible = rank_order_halving,
      .cost = [](const Scenario& scenario, const Pricing& pricing) { return hybrid_cost(scenario, pricing, false); },
      .emit = doubling_at_the_top};

  Algorithm lanes = hybrid;
  lanes.name = "node_lanes";
  lanes.summary = "Each node divides the vector among its ranks, and each share is doubled between the nodes.";
  lanes.rounds = "⌈log_k m⌉ for m nodes + 2 ⌈log_k (p/m)⌉";
  lanes.bytes = "n (k − 1) ⌈log_k m⌉ through each NIC";
  lanes.needs.several_nodes = true;
  lanes.follows = Following::nodes_at_least;
  lanes.admits = [](const Scenario& scenario) { return shares_fit_scratch(scenario, true); };
  lanes.reproducible.reset();
  lanes.cost = [](const Scenario& scenario, const Pricing& pricing) {
    return hybrid_cost(following_nodes(scenario), pricing, true);
  };
  lanes.emit = doubling_between_nodes;

  Algorithm leaders = lanes;
  leaders.name = "node_leaders";
  leaders.summary = "Each node reduces to one rank, those ranks double between the nodes, and each tells its own.";
  leaders.source = "Classic";
  leaders.admits = [](const Scenario& scenario) {
    return fits_scratch(scenario,
                        scenario.bytes() * std::max(scenario.parameters.radix, scenario.parameters.node_radix));
  };
  leaders.cost = leaders_cost;
  leaders.emit = doubling_between_leaders;
  return {hybrid, lanes, leaders};
}

}  // namespace topocoll
