#include "algorithms/compose/blocks.hpp"
#include "algorithms/compose/prefix.hpp"
#include "algorithms/compose/window.hpp"

namespace topocoll {
namespace {

/// Gives, for each split, the sum of the parts before this rank's; empty for the first part.
std::vector<Slice> sweep_up(Builder& b, const Nesting& nesting, std::span<const Split> splits, int radix, Slice in) {
  std::vector<Slice> before(splits.size());
  Slice total = in;
  for (std::size_t depth = splits.size(); depth-- > 0;) {
    const Team team = last_of_each_part(nesting, splits[depth]);
    if (team.index() > 0) before[depth] = b.scratch(in.size);
    prefix_by_doubling(b, team, radix, total, before[depth], false);
    if (depth == 0 || team.index() == 0 || splits[depth].whole().end == nesting.size()) continue;
    const Slice larger = b.scratch(in.size);
    b.reduce(larger, before[depth], std::exchange(total, larger));
  }
  return before;
}

/// The last rank of a split tells the other parts' what precedes the split. Gives what precedes this rank.
Slice sweep_down(Builder& b, const Nesting& nesting, std::span<const Split> splits, std::span<const Slice> before,
                 std::size_t bytes) {
  Slice prefix;
  for (std::size_t depth = 0; depth < splits.size(); ++depth, b.next_round()) {
    const Team team = last_of_each_part(nesting, splits[depth]);
    const int leader = team.size() - 1;
    Slice sum = before[depth];
    if (splits[depth].whole().first > 0 && team.index() == leader) {
      b.send(team.ranks(0, leader), prefix);
      if (sum.empty()) continue;
      b.reduce(sum, prefix, sum);
    } else if (splits[depth].whole().first > 0) {
      sum.empty() ? b.recv(team.rank(leader), sum = b.scratch(bytes)) : b.reduce(sum, from(team.rank(leader)), sum);
    }
    prefix = sum;
  }
  return prefix;
}

void nested_scan(Builder& b, const Task& task, const Nesting& nesting) {
  const std::vector<Split> all = nesting.splits(task.rank);
  const std::span<const Split> splits = splits_led_into(all, task.rank);
  const int radix = std::max(task.parameters.radix, 2);
  const Blocks in({Buffer::input, 0, task.call.bytes}, segments_of(task), task.call.element);
  const Blocks out({Buffer::output, 0, task.call.bytes}, in.count(), task.call.element);
  Window upwards(b, window_of(task));
  Window downwards(b, window_of(task));
  for (int segment = 0; segment < in.count(); ++segment) {
    std::vector<Slice> before;
    upwards.turn([&] { before = sweep_up(b, nesting, splits, radix, in[segment]); });
    downwards.turn([&] {
      const Slice prefix = sweep_down(b, nesting, splits, before, in[segment].size);
      if (task.rank > 0 && is_inclusive(task)) return b.reduce(out[segment], prefix, in[segment]);
      if (task.rank > 0 || is_inclusive(task)) b.copy(out[segment], task.rank > 0 ? prefix : in[segment]);
    });
  }
}

Cost nested_scan_cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting) {
  const int segments = segments_of(scenario);
  const double bytes = scenario.bytes() / segments;
  Cost segment = pricing.reduction(bytes);
  for (const Stage& stage : nesting.stages()) {
    segment += doubling_among_leaders(nesting, pricing, stage, std::max(scenario.parameters.radix, 2), bytes);
    if (stage.size == scenario.size()) continue;
    Volley down = nesting.fan_out(stage, bytes);
    down.published = true;
    segment += pricing.round(down) + 2 * pricing.reduction(bytes);
  }
  // A window holds whole sweeps, not single rounds.
  segment.longest_round = segment.seconds() / 2;
  return pipelined(segment, segments, window_of(scenario));
}

Entries scanning(Algorithm algorithm, Nesting (*nesting_of)(const Scenario&)) {
  algorithm.admits = [](const Scenario& scenario) {
    return scenario.bytes() / segments_of(scenario) * scenario.parameters.radix <= slab_bytes / 4.0;
  };
  algorithm.cost = [=](const Scenario& scenario, const Pricing& pricing) {
    return nested_scan_cost(scenario, pricing, nesting_of(in_rank_order(scenario)));
  };
  algorithm.emit = [=](Builder& b, const Task& task) { nested_scan(b, task, nesting_of(in_rank_order(task))); };
  algorithm.parameters = {Parameter::levels, Parameter::radix, Parameter::segments, Parameter::window};
  return serving({Collective::scan, Collective::exscan}, algorithm);
}

}  // namespace

Entries nested_scans_entries() {
  return scanning({.name = "hierarchical",
                   .summary = "Recursive doubling within each level of consecutive ranks, nearest first; then each "
                              "domain learns what precedes it.",
                   .source = "Classic",
                   .rounds = "⌈log_k w⌉ + 1 for each level of width w, less 1",
                   .bytes = "n (k − 1) ⌈log_k w⌉ up and n (w − 1) down for each level"},
                  whole_levels) +
         scanning(
             {.name = "tree",
              .summary = "Totals go up a k-nomial tree over consecutive ranks and prefixes come down, in segments.",
              .source = "Classic",
              .rounds = "2 ⌈log_k w⌉ for each level of width w, less 1",
              .bytes = "n (k − 1) ⌈log_k p⌉"},
             [](const Scenario& scenario) { return Nesting(scenario); });
}

}  // namespace topocoll
