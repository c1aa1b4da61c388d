#pragma once

#include <vector>

#include "algorithms/schedule/builder.hpp"

namespace topocoll {

/// Slices that travel as one message. Some may be empty.
using Parcels = std::vector<Slice>;

/// Sends and receives parcels, and copies only those that do not already lie one behind the other. What a rank sends
/// to itself stays where it is until it receives it, which must be before it sends to itself again.
class Courier {
 public:
  Courier(Builder& builder, int rank) : builder_(builder), rank_(rank) {}

  void send(int peer, const Parcels& parcels);
  void receive_into(int peer, const Parcels& targets);
  /// For parcels that are to be passed on. Gives where they are.
  Parcels receive(int peer, std::span<const std::size_t> sizes);

 private:
  void copy_each(const Parcels& targets, const Parcels& sources);

  Builder& builder_;
  int rank_;
  Parcels kept_;
};

}  // namespace topocoll
