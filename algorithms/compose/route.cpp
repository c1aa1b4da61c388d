#include "algorithms/compose/route.hpp"

#include <algorithm>
#include <cstdlib>

#include "algorithms/compose/blocks.hpp"

namespace topocoll {
namespace {

void overlay_route(Route& route, const Route& other, int start) {
  for (Leg leg : other.legs) {
    leg.round += start;
    route.legs.push_back(leg);
  }
  route.rounds = std::max(route.rounds, start + other.rounds);
  route.window = std::max(route.window, other.window);
}

Route spaced(Route route, int distance) {
  for (Leg& leg : route.legs) leg.round *= distance;
  route.rounds = std::max(0, (route.rounds - 1) * distance + 1);
  return route;
}

}  // namespace

Route reversed(Route route) {
  for (Leg& leg : route.legs) {
    leg.round = route.rounds - 1 - leg.round;
    leg.move = leg.move == Move::send ? Move::fold : Move::hand_over;
  }
  std::ranges::stable_sort(route.legs, {}, [](const Leg& leg) { return std::abs(leg.side); });
  return route;
}

Route then(Route first, const Route& second) {
  overlay_route(first, second, first.rounds);
  return first;
}

Route pipelined(Extent range, std::size_t unit, int segments, int window,
                const std::function<Route(int, Extent)>& route_of) {
  const Cut cut(range, static_cast<int>(std::clamp<std::size_t>(range.size / unit, 1, std::max(segments, 1))), unit);
  if (cut.parts() == 1) return route_of(0, range);
  Route route;
  for (int segment = 0; segment < cut.parts(); ++segment)
    overlay_route(route, spaced(route_of(segment, cut[segment]), window), segment);
  route.window = window;
  return route;
}

Route sparing(int owner, int rank, Route route) {
  std::erase_if(route.legs, [&](const Leg& leg) { return (leg.move == Move::send ? leg.peer : rank) == owner; });
  return route;
}

}  // namespace topocoll
