#include "algorithms/compose/blocks.hpp"
#include "algorithms/compose/prefix.hpp"
#include "algorithms/compose/window.hpp"

namespace topocoll {
namespace {

void doubling_scan(Builder& b, const Task& task) {
  prefix_by_doubling(b, Nesting(in_rank_order(task)).team(task.rank), std::max(task.parameters.radix, 2),
                     {Buffer::input, 0, task.call.bytes}, {Buffer::output, 0, task.call.bytes}, is_inclusive(task));
}

Cost doubling_scan_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(in_rank_order(scenario));
  const int radix = std::max(scenario.parameters.radix, 2);
  const int own_added = is_inclusive(scenario) ? 0 : std::max(rounds_for(scenario.size(), radix) - 1, 0);
  return doubling_among_leaders(nesting, pricing, nesting.stage(scenario.size(), scenario.size()), radix,
                                scenario.bytes()) +
         own_added * pricing.reduction(scenario.bytes());
}

void pass_prefix_on(Builder& b, const Task& task, Slice in, Slice out) {
  const bool is_last = task.rank + 1 == task.size();
  Slice through = in;
  if (task.rank > 0 && is_inclusive(task)) {
    through = out;
    b.reduce(out, from(task.rank - 1), in);
  } else if (task.rank > 0) {
    b.recv(task.rank - 1, out);
    through = b.scratch(is_last ? 0 : in.size);
    b.reduce(through, out, in);
  }
  b.next_round();
  if (!is_last) b.send(task.rank + 1, through);
  if (task.rank == 0 && is_inclusive(task)) b.copy(out, in);
}

void chain_scan(Builder& b, const Task& task) {
  const Blocks in({Buffer::input, 0, task.call.bytes}, segments_of(task), task.call.element);
  const Blocks out({Buffer::output, 0, task.call.bytes}, in.count(), task.call.element);
  // A turn spans the arrival of a segment and its departure.
  Window window(b, window_of(task) + (task.rank > 0 ? 1 : 0));
  for (int segment = 0; segment < in.count(); ++segment)
    window.turn([&] { pass_prefix_on(b, task, in[segment], out[segment]); });
}

Cost chain_scan_cost(const Scenario& scenario, const Pricing& pricing) {
  const Lineup& lineup = scenario.placement.by_rank();
  const int segments = segments_of(scenario);
  const double bytes = scenario.bytes() / segments;
  Cost first_segment;
  std::array<double, Cost::resource_count> busiest{};
  int finer_domains = scenario.size();
  for (const Tier& tier : lineup.hierarchy().tiers()) {
    Volley hop{.level = tier.level, .bytes = bytes, .sends = 1, .arrivals = 1, .reduced = true};
    hop.shared[static_cast<std::size_t>(tier.level)] =
        tier.level <= Level::node ? lineup.census(tier.level).largest : 1;
    const Cost cost = pricing.round(hop);
    first_segment += (std::exchange(finer_domains, tier.domains()) - tier.domains()) * cost;
    for (std::size_t resource = 0; resource < busiest.size(); ++resource)
      busiest[resource] = std::max(busiest[resource], cost.busy[resource]);
  }
  first_segment.busy = busiest;  // the hops run side by side
  return pipelined(first_segment, segments, window_of(scenario));
}

}  // namespace

Entries flat_scans_entries() {
  using enum Collective;
  return serving({scan, exscan},
                 {.name = "recursive_doubling",
                  .summary = "In round j every rank tells its running sum to the k − 1 at multiples of k^j ahead.",
                  .source = "Classic, here for any k",
                  .rounds = "⌈log_k p⌉",
                  .bytes = "n (k − 1) ⌈log_k p⌉",
                  .parameters = {Parameter::radix},
                  .admits = [](const Scenario& s) { return s.bytes() * (s.parameters.radix - 1) <= slab_bytes; },
                  .reproducible = Parameters{.radix = 2},
                  .cost = doubling_scan_cost,
                  .emit = doubling_scan}) +
         serving({scan, exscan}, {.name = "chain",
                                  .summary = "Segments of the running sum pass from each rank to the next.",
                                  .source = "Classic",
                                  .rounds = "p − 1 for each segment, and the segments overlap",
                                  .bytes = "n",
                                  .parameters = {Parameter::segments, Parameter::window},
                                  .cost = chain_scan_cost,
                                  .emit = chain_scan});
}

}  // namespace topocoll
