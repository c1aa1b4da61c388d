#pragma once

#include <array>
#include <span>
#include <vector>

#include "algorithms/schedule/slice.hpp"

namespace topocoll {

enum class Action : std::uint8_t {
  send,          ///< `left` goes to every peer
  receive,       ///< target = the peer's message
  copy,          ///< target = left
  reduce,        ///< target = left op right
  reduce_left,   ///< target = the peer's message op right
  reduce_right,  ///< target = left op the peer's message
  join,          ///< does nothing; stands for its prerequisites
};

/// The numbers from `first` up to `end`.
struct Run {
  int first = 0;
  int end = 0;

  bool empty() const { return first == end; }
  auto operator<=>(const Run&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the comparison with 0
};

/// Slices that the action does not use are empty. A target is either identical to an operand or apart from it.
struct Step {
  Action action = Action::join;
  int round = 0;
  Slice target{};
  Slice left{};
  Slice right{};
  Run peers{};          ///< in Schedule::peers
  Run after{};          ///< rounds that must have finished first, though no data may flow from them
  Run prerequisites{};  ///< in Schedule::prerequisites

  bool arrives() const {
    return action == Action::receive || action == Action::reduce_left || action == Action::reduce_right;
  }
  std::size_t bytes() const { return action == Action::send ? left.size : target.size; }
  std::array<Slice*, 3> slices() { return {&target, &left, &right}; }
};

/// One rank's part in a collective. A step may start once its prerequisites have finished and the messages before it
/// on its channel have started. A channel is one direction between two ranks; its n-th send meets its n-th arrival.
struct Schedule {
  std::vector<Step> steps;
  std::vector<int> peers;          ///< ranks
  std::vector<int> prerequisites;  ///< indices of earlier steps
  std::size_t scratch_bytes = 0;

  std::span<const int> peers_of(const Step& step) const { return part(peers, step.peers); }
  std::span<const int> prerequisites_of(const Step& step) const { return part(prerequisites, step.prerequisites); }

 private:
  static std::span<const int> part(std::span<const int> all, Run run) {
    return all.subspan(run.first, run.end - run.first);
  }
};

}  // namespace topocoll
