#include "algorithms/compose/patterns.hpp"

namespace topocoll {
namespace {

/// The member of `part` that tells a position of another part what `part` knows. Where the listeners are more, the
/// extra ones turn to different members for each part.
int informant(const Split& split, int part, int listening_part, int listener) {
  const Run members = split[part];
  const int index = listener - split[listening_part].first;
  return members.first + (index < size_of(members) ? index : (index + listening_part) % size_of(members));
}

/// The positions for which this one is the informant, starting with the next part so that no rank is everyone's first.
std::vector<int> listeners_of(const Split& split, int position) {
  const int size = size_of(split[split.mine()]);
  const int index = position - split[split.mine()].first;
  std::vector<int> listeners;
  for (int step = 1; step < split.parts(); ++step) {
    const int part = (split.mine() + step) % split.parts();
    const Run members = split[part];
    if (index < size_of(members)) listeners.push_back(members.first + index);
    for (int extra = size + (index + size - part % size) % size; extra < size_of(members); extra += size)
      listeners.push_back(members.first + extra);
  }
  return listeners;
}

Route doubling_allgather(const Bearings& at) {
  const std::vector<Split> splits = at.nesting.splits(at.position);
  Route route;
  for (auto split = splits.rbegin(); split != splits.rend(); ++split, ++route.rounds) {
    const auto blocks_of = [&](int part) { return at.blocks.run((*split)[part].first, (*split)[part].end); };
    for (const int listener : listeners_of(*split, at.position))
      route.send(route.rounds, at.rank_at(listener), blocks_of(split->mine()));
    for (int step = 1; step < split->parts(); ++step) {
      const int part = (split->mine() + split->parts() - step) % split->parts();
      route.receive(route.rounds, at.rank_at(informant(*split, part, split->mine(), at.position)), blocks_of(part));
    }
  }
  return route;
}

/// Every rank adds up the parts' sums from left to right, so all get the same bits.
void doubling_allreduce(Builder& b, const Task& task) {
  const Nesting nesting(task);
  const int position = nesting.position_of(task.rank);
  std::vector<Split> splits = nesting.splits(position);
  const Slice output{Buffer::output, 0, task.call.bytes};
  Slice mine{Buffer::input, 0, task.call.bytes};
  auto sums_left = std::ranges::count_if(splits, [](const Split& split) { return split.parts() > 1; });
  for (auto split = splits.rbegin(); split != splits.rend(); ++split, b.next_round()) {
    if (split->parts() == 1) continue;
    std::vector<int> listeners = listeners_of(*split, position);
    for (int& listener : listeners) listener = nesting.rank_at(listener);
    b.send(listeners, mine);

    const auto peer = [&](int part) { return nesting.rank_at(informant(*split, part, split->mine(), position)); };
    // Output and scratch take turns, so that no sum overwrites what is still being sent.
    const Slice sum = --sums_left % 2 == 0 ? output : b.scratch(output.size);
    if (split->mine() == 1) {
      b.reduce(sum, from(peer(0)), mine);
    } else {
      if (split->mine() > 0) b.recv(peer(0), sum);
      b.reduce(sum, split->mine() == 0 ? mine : sum, from(peer(1)));
    }
    for (int part = 2; part < split->parts(); ++part)
      part == split->mine() ? b.reduce(sum, sum, mine) : b.reduce(sum, sum, from(peer(part)));
    mine = sum;
  }
  b.copy(output, mine);
}

/// A member of the smallest part informs the most listeners.
Volley doubling_round(const Nesting& nesting, const Stage& stage, double bytes) {
  Volley volley = nesting.exchange(stage, bytes);
  const int most_listeners = (stage.size - 1) / stage.smallest;
  volley.sends = std::max<double>(volley.sends, most_listeners);
  volley.published = true;
  return volley;
}

Cost doubling_blocks_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost = block_copies(scenario, pricing, !nesting.in_rank_order() && scenario.size() > 2);
  for (const Stage& stage : nesting.stages())
    cost +=
        as_needed(scenario, pricing, doubling_round(nesting, stage, scenario.bytes() * stage.part / scenario.size()));
  return cost;
}

Cost doubling_allreduce_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  Cost cost;
  for (const Stage& stage : nesting.stages()) {
    Volley volley = doubling_round(nesting, stage, scenario.bytes());
    volley.reduced = true;
    cost += pricing.round(volley);
  }
  return cost;
}

}  // namespace

Entries recursive_doubling_entries() {
  using enum Collective;
  const Algorithm doubling{
      .name = "recursive_doubling",
      .summary = "Ever larger runs of ranks tell each other all they know, k runs at a time, nearest first.",
      .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004, here for any p and k",
      .rounds = "⌈log_k p⌉",
      .bytes = "n (p − 1)/p",
      .parameters = {Parameter::levels, Parameter::radix},
      .cost = doubling_blocks_cost,
      .emit = spreading(doubling_allgather)};

  Algorithm halving = doubling;
  halving.name = "recursive_halving";
  halving.summary = "Recursive doubling reversed: ranks hand over the parts that others keep, farthest first.";
  halving.needs.commutative = true;

  Algorithm summing = doubling;
  summing.bytes = "n (k − 1) ⌈log_k p⌉";
  summing.admits = [](const Scenario& scenario) {
    return fits_scratch(scenario, scenario.bytes() * (scenario.parameters.radix - 1));
  };
  summing.reproducible = rank_order_halving;
  summing.cost = doubling_allreduce_cost;
  summing.emit = doubling_allreduce;

  return serving({allgather, allgatherv}, doubling) + serving({reduce_scatter_block, reduce_scatter}, halving) +
         serving({allreduce}, summing);
}

}  // namespace topocoll
