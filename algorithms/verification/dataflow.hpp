#pragma once

#include "algorithms/schedule/slice_map.hpp"
#include "algorithms/verification/execution.hpp"
#include "algorithms/verification/expressions.hpp"
#include "algorithms/verification/problem.hpp"

namespace topocoll {

/// A run of bytes that holds one expression, taken over the inputs' bytes from `origin` on.
struct Piece {
  static constexpr int unwritten = -1;

  int expression = unwritten;
  std::size_t origin = 0;
  std::size_t size = 0;
};

/// Runs the schedules on symbols in place of data, and keeps what ends up in every buffer.
class Dataflow {
 public:
  /// Throws a Flaw where a step reads unwritten bytes, cuts an element, or combines different positions.
  Dataflow(const Problem& problem, const Execution& execution);

  const Expressions& expressions() const { return expressions_; }
  /// What the slice holds, in as few pieces as possible.
  void read(int rank, Slice slice, std::vector<Piece>& pieces) const;
  /// Names the last step that wrote to the slice, or else the rank.
  std::string describe_writer(int rank, Slice slice) const;

 private:
  struct Content {
    int expression = Piece::unwritten;
    std::size_t shift = 0;  // origin - offset, modulo 2^64, which is the same throughout a run
  };

  void perform(StepId id);
  void load(StepId id, Slice operand, std::vector<Piece>& pieces) const;
  void store(int rank, Slice target, std::span<const Piece> pieces);
  void combine(StepId id, std::span<const Piece> left, std::span<const Piece> right);

  Schedules schedules_;
  std::size_t element_;
  Expressions expressions_;
  std::vector<SliceMap<Content>> memories_;
  std::vector<Piece> message_, left_, right_, result_;  // members, to spare each step its allocations
};

}  // namespace topocoll
