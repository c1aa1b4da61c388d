#pragma once

namespace topocoll {

/// A cable between two groups, in Place's numbering. It carries traffic both ways and is listed once.
struct GlobalLink {
  /// In place of a switch on which the job has no rank. At most one end is unoccupied.
  static constexpr int unoccupied = -1;

  int group_a;
  int switch_a;
  int group_b;
  int switch_b;

  bool operator==(const GlobalLink&) const = default;
};

}  // namespace topocoll
