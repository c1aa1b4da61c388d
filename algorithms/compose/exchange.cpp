#include "algorithms/compose/exchange.hpp"

namespace topocoll {
namespace {

/// From the next owner on, so that no rank is everyone's first when the route is reversed.
void receive_pieces(Route& route, int round, const Bearings& at, const Sharing& from, Extent wanted) {
  for (const bool ahead : {true, false})
    from.cut.for_each_piece(wanted, [&](int index, Extent piece) {
      const int owner = from.owners.first + index;
      if (ahead ? owner > at.position : owner < at.position) route.receive(round, at.rank_at(owner), piece);
    });
}

/// A share also moves within its own part, unless that is one rank, and is cut in two where the parts are unequal.
Volley usual_exchange(const Nesting& nesting, const Stage& stage, double bytes) {
  Volley volley = nesting.exchange(stage, bytes / stage.size);
  volley.published = true;
  if (stage.part == 1) return volley;
  const double more = stage.parts / (stage.parts - 1.0);
  if (stage.part > nesting.lineup().census(Level::node).largest) volley.shared[node_uplinks] *= more;
  // Across a network the busiest rank is among more, and so has more such cuts.
  const double pieces = stage.smallest == stage.part ? 1 : 1 + (stage.level > Level::node ? 1.7 : 1) / stage.parts;
  volley.sends = volley.arrivals = stage.parts;
  return volley.cut_into(pieces);
}

/// The ranks of the smallest part have the largest shares to take in.
Volley narrowest_exchange(const Nesting& nesting, const Stage& stage, double bytes) {
  // A small part is done with its nearer rounds early, and on a network about half of this is under way by then.
  const double felt = stage.level > Level::node ? 0.55 : 1;
  const double arrivals = felt * (stage.size - stage.smallest) / stage.smallest;
  Volley volley{.level = stage.level, .bytes = bytes / stage.size, .sends = 1, .arrivals = arrivals};
  if (stage.level > Level::node)
    volley.shared[node_uplinks] = arrivals * std::min(stage.smallest, nesting.lineup().census(Level::node).largest);
  return volley;
}

}  // namespace

Route exchange_down(const Bearings& at, std::span<const Split> splits, Extent range, Sharing start) {
  Route route;
  for (const Split& split : splits) {
    const int round = route.rounds++;
    const Extent held = intersection(start.share_of(at.position), range);
    for (int step = 1; step <= split.parts(); ++step) {
      const int part = (split.mine() + step) % split.parts();
      const Sharing to = Sharing::evenly(range, split[part], at.blocks.unit());
      to.cut.for_each_piece(held, [&](int index, Extent piece) {
        const int owner = to.owners.first + index;
        if (owner != at.position) route.send(round, at.rank_at(owner), piece, part - split.mine());
      });
    }
    const Sharing next = Sharing::evenly(range, split[split.mine()], at.blocks.unit());
    receive_pieces(route, round, at, start, next.share_of(at.position));
    start = next;
  }
  return route;
}

Cost exchange_cost(const Scenario& scenario, const Pricing& pricing, const Nesting& nesting,
                   std::span<const Stage> stages, double bytes) {
  const auto price = [&](const Volley& volley) { return as_needed(scenario, pricing, volley); };
  Cost below;  // from the stage at hand down to single ranks
  Cost in_nodes;
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile std::views::reverse
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    below += price(usual_exchange(nesting, *stage, bytes));
    if (stage->part > 2 * stage->smallest)
      below = alongside(below, price(narrowest_exchange(nesting, *stage, bytes)) + in_nodes);
    if (stage->level <= Level::node) in_nodes = below;
  }
  return below;
}

}  // namespace topocoll
