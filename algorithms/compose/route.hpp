#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "algorithms/call.hpp"

namespace topocoll {

/// In the order in which a round emits them.
enum class Move : std::uint8_t {
  send,       ///< the peer gets a copy of the range
  hand_over,  ///< the peer gets this rank's partial result, which is then gone from here
  receive,
  fold,  ///< the peer's partial result joins this rank's, or takes its place if that is gone
};

/// One message, about a range of the call's vector.
struct Leg {
  int round;
  Move move;
  int peer;
  Extent range;
  /// How many parts of the team the peer stands from this rank; negative on the left. It decides operand order.
  int side;
};

/// One rank's part in spreading a vector over a team, apart from where the bytes are kept. Broadcasts and allgathers
/// are written as routes; reductions, compositions and pipelines follow by the operations below.
struct Route {
  int rounds = 0;  ///< the same on all ranks
  std::vector<Leg> legs{};
  int window = 0;          ///< rounds that may be in flight; 0 for any number
  std::size_t origin = 0;  ///< this rank's ranges count from this offset, and wrap around the vector's end

  void receive(int round, int peer, Extent range) { add({round, Move::receive, peer, range, 0}); }
  void send(int round, int peer, Extent range, int side = 1) { add({round, Move::send, peer, range, side}); }

 private:
  void add(const Leg& leg) {
    if (leg.range.size > 0) legs.push_back(leg);
  }
};

/// Time runs backwards and what was copied is reduced: a broadcast becomes a reduce, an allgather a reduce-scatter.
/// Nearer parts are folded first, so operand order holds if the route only ever divides runs of consecutive ranks.
Route reversed(Route route);

/// One after the other. They have the same origin.
Route then(Route first, const Route& second);

/// Cuts the range into segments, and starts the route of each one round after that of the one before. A
/// segment's own rounds stand a window apart: messages between two ranks keep their order, so that order must be
/// about the one in which they become ready.
Route pipelined(Extent range, std::size_t unit, int segments, int window,
                const std::function<Route(int segment, Extent range)>& route_of);

/// Drops the messages to a rank that has the whole vector from the start.
Route sparing(int owner, int rank, Route route);

}  // namespace topocoll
