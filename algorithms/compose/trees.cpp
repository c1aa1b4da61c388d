#include "algorithms/compose/trees.hpp"

namespace topocoll {

Route down_the_splits(const Bearings& at, std::span<const Split> splits, Extent range,
                      const std::function<std::optional<int>(Run)>& leader_of) {
  Route route;
  for (const Split& split : splits) {
    const int round = route.rounds++;
    const std::optional<int> leader = leader_of(split.whole());
    if (leader != at.position) {
      if (leader_of(split[split.mine()]) == at.position) route.receive(round, at.rank_at(*leader), range);
      continue;
    }
    for (int step = 1; step <= split.parts(); ++step) {
      const int part = (split.mine() + step) % split.parts();
      const std::optional<int> child = leader_of(split[part]);
      if (child && child != at.position) route.send(round, at.rank_at(*child), range, part - split.mine());
    }
  }
  return route;
}

}  // namespace topocoll
