#include "algorithms/compose/prefix.hpp"

namespace topocoll {

void prefix_by_doubling(Builder& builder, const Team& team, int radix, Slice own, Slice result, bool inclusive) {
  const int me = team.index();
  Slice sum = inclusive ? own : Slice{};  // over the members heard of so far
  Slice shown = own;                      // the same with this member; empty while that is not worked out
  for (long stride = 1; stride < team.size(); stride *= radix, builder.next_round()) {
    std::vector<int> listeners;
    for (long distance = stride; distance < stride * radix && me + distance < team.size(); distance += stride)
      listeners.push_back(team.rank(static_cast<int>(me + distance)));
    if (shown.empty() && !listeners.empty()) builder.reduce(shown = builder.scratch(own.size), sum, own);
    builder.send(listeners, shown);
    if (stride > me) continue;

    // Each round has a sum of its own, so that none overwrites what is still being sent.
    const Slice next = stride * radix > me ? result : builder.scratch(own.size);
    for (long distance = stride; distance < stride * radix && distance <= me; distance += stride) {
      const int teller = team.rank(static_cast<int>(me - distance));
      sum.empty() ? builder.recv(teller, next) : builder.reduce(next, from(teller), sum);
      sum = next;
    }
    shown = inclusive ? sum : Slice{};
  }
  if (inclusive && me == 0) builder.copy(result, own);
}

}  // namespace topocoll
