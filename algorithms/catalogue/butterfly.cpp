#include <bit>

#include "algorithms/compose/exchange.hpp"
#include "algorithms/compose/redistribution.hpp"

namespace topocoll {
namespace {

/// A hypercube of the largest power of two. Its first corners are pairs of neighbours, of which one takes part.
class Hypercube {
 public:
  explicit Hypercube(const Bearings& at)
      : at_(at),
        corners_(static_cast<int>(std::bit_floor(static_cast<unsigned>(at.task.size())))),
        pairs_(at.task.size() - corners_),
        chunks_(at.blocks.whole(), corners_, at.blocks.unit()),
        mine_(corner_of(at.position)),
        active_(position_of(mine_) == at.position) {}

  /// From each corner having its chunk to every rank having all. Reversed, the longest messages go to the nearest.
  Route allgather() const {
    Route route;
    for (int bit = corners_ / 2; bit > 0; bit /= 2, ++route.rounds) {
      if (!active_) continue;
      route.send(route.rounds, rank_of(mine_ ^ bit), kept(mine_, bit), (mine_ & bit) != 0 ? -1 : 1);
      route.receive(route.rounds, rank_of(mine_ ^ bit), kept(mine_ ^ bit, bit));
    }
    if (const int twin = at_.position ^ 1; mine_ < pairs_)
      active_ ? route.send(route.rounds, at_.rank_at(twin), chunks_.whole(), twin - at_.position)
              : route.receive(route.rounds, at_.rank_at(twin), chunks_.whole());
    route.rounds += pairs_ > 0 ? 1 : 0;
    return route;
  }

  /// From the root having all to each corner having its chunk.
  Route scatter() const {
    const int distance = mine_ ^ corner_of(at_.root);
    Route route;
    for (int bit = 1; bit < corners_; bit *= 2, ++route.rounds) {
      if (!active_ || distance >= 2 * bit) continue;
      distance < bit ? route.send(route.rounds, rank_of(mine_ ^ bit), kept(mine_ ^ bit, bit))
                     : route.receive(route.rounds, rank_of(mine_ ^ bit), kept(mine_, bit));
    }
    return route;
  }

  /// From each rank having its block to each corner having its chunk. Chunks are equal however unequal the blocks.
  Route deal_blocks() const {
    return redistribute(
        at_, chunks_, [&](int chunk) { return position_of(mirrored(chunk)); },
        active_ ? std::optional(mirrored(mine_)) : std::nullopt);
  }

 private:
  int corner_of(int position) const { return position < 2 * pairs_ ? position / 2 : position - pairs_; }
  int position_of(int corner) const {
    if (corner == corner_of(at_.root)) return at_.root;
    return corner < pairs_ ? 2 * corner : corner + pairs_;
  }
  int rank_of(int corner) const { return at_.rank_at(position_of(corner)); }

  int mirrored(int corner) const {
    int image = 0;
    for (int bit = 1; bit < corners_; bit *= 2) image = 2 * image + ((corner & bit) != 0 ? 1 : 0);
    return image;
  }

  /// What a corner keeps once it has halved the vector with its neighbours up to this bit.
  Extent kept(int corner, int bit) const {
    const int count = corners_ / bit / 2;
    const int first = mirrored(corner) / count * count;
    return chunks_.run(first, first + count);
  }

  const Bearings& at_;
  int corners_;
  int pairs_;
  Cut chunks_;
  int mine_;
  bool active_;
};

Route butterfly_route(const Bearings& at) {
  const Hypercube cube(at);
  switch (at.task.call.collective) {
    case Collective::allreduce: return cube.allgather();
    case Collective::reduce: return then(cube.scatter(), cube.allgather());
    default: return then(cube.deal_blocks(), cube.allgather());
  }
}

Cost butterfly_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const Collective collective = scenario.call.collective;
  const int corners = static_cast<int>(std::bit_floor(static_cast<unsigned>(scenario.size())));
  Cost cost = block_copies(scenario, pricing, !nesting.in_rank_order());
  if (corners < scenario.size())
    cost += as_needed(scenario, pricing, nesting.fan_out(nesting.stage(2, 2), scenario.bytes()));
  for (int size = 2; size <= corners; size *= 2) {
    Stage stage = nesting.stage(size, 2);
    if (corners < scenario.size() && size < corners) stage.level = nesting.stage(2 * size, 2).level;
    cost += as_needed(scenario, pricing, nesting.exchange(stage, scenario.bytes() / size));
    if (collective == Collective::reduce)
      cost += copied_only(scenario, pricing, nesting.fan_out(stage, scenario.bytes() / size));
  }
  const bool has_blocks = collective != Collective::reduce && collective != Collective::allreduce;
  return has_blocks ? cost + redistribution_cost(scenario, pricing, nesting, corners) : cost;
}

}  // namespace

Entries butterfly_entries() {
  using enum Collective;
  const Algorithm butterfly{.name = "butterfly",
                            .summary =
                                "Halves the vector with the nearest rank first, which keeps operand order; a last "
                                "round deals out the blocks.",
                            .source = "Träff 2005, with our own way for other p and unequal blocks",
                            .rounds = "⌈lg p⌉ + 1; for very unequal blocks, + ⌈log_4 p⌉ in place of the 1",
                            .bytes = "n, + n unless p is a power of two, + the largest block",
                            .cost = butterfly_cost,
                            .emit = spreading(butterfly_route)};

  Algorithm rabenseifner = butterfly;
  rabenseifner.name = "rabenseifner";
  rabenseifner.summary = "A butterfly reduce-scatter, and then an allgather or a gather along the same edges.";
  rabenseifner.source = "Rabenseifner's algorithm";
  rabenseifner.rounds = "2 ⌈lg p⌉";
  rabenseifner.bytes = "2n (p − 1)/p, + 2n unless p is a power of two";

  return serving({reduce_scatter_block, reduce_scatter, allgather, allgatherv}, butterfly) +
         serving({reduce, allreduce}, rabenseifner);
}

}  // namespace topocoll
