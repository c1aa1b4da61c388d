#pragma once

#include <functional>

#include "algorithms/schedule/builder.hpp"
#include "algorithms/verification/placements.hpp"
#include "algorithms/verification/verifier.hpp"

// For tests that write each rank's steps by hand.
namespace topocoll::hand_written {

inline Slice in(std::size_t offset = 0, std::size_t size = 8) { return {Buffer::input, offset, size}; }
inline Slice out(std::size_t offset = 0, std::size_t size = 8) { return {Buffer::output, offset, size}; }

/// Two ranks a node and two nodes a group; a vector or a block is one element of 8 bytes unless the shape says more.
inline Problem problem_of(ProblemShape shape, int ranks) {
  shape.element = 8;
  return make_problem(shape, regular_placement(ranks, 2, 2));
}

using Program = std::function<void(Builder&, int rank)>;

inline std::vector<Schedule> schedules_of(const Problem& problem, const Program& program, bool on_arrival = true) {
  std::vector<Schedule> schedules;
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    Builder builder;
    program(builder, rank);
    schedules.push_back(
        finish(std::move(builder).take(), {problem.buffers[rank].in_place, [=](int) { return on_arrival; }}));
  }
  return schedules;
}

}  // namespace topocoll::hand_written
