#include "algorithms/verification/dataflow.hpp"

#include <fmt/format.h>

namespace topocoll {
namespace {

void append_piece(std::vector<Piece>& pieces, Piece next) {
  Piece* last = pieces.empty() ? nullptr : &pieces.back();
  if (last && last->expression == next.expression && last->origin + last->size == next.origin)
    last->size += next.size;
  else
    pieces.push_back(next);
}

}  // namespace

Dataflow::Dataflow(const Problem& problem, const Execution& execution)
    : schedules_(execution.schedules()),
      element_(problem.call.element),
      expressions_(problem.ranks()),
      memories_(problem.ranks()) {
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    // One run will do, for `check_steps` has seen that no step reads between the blocks.
    std::size_t end = 0;
    for (const Extent& extent : problem.buffers[rank].input) end = std::max(end, extent.offset + extent.size);
    store(rank, input_start(problem, rank), std::array{Piece{rank, 0, end}});
  }
  for (const StepId id : execution.order()) {
    perform(id);
    for (const StepId arrival : execution.partners_of(id)) perform(arrival);
  }
}

void Dataflow::read(int rank, Slice slice, std::vector<Piece>& pieces) const {
  pieces.clear();
  if (slice.empty()) return;
  memories_[rank].read(slice, [&](Slice run, Content content) {
    append_piece(pieces, {content.expression, run.offset + content.shift, run.size});
  });
}

std::string Dataflow::describe_writer(int rank, Slice slice) const {
  for (int index = static_cast<int>(schedules_[rank].steps.size()) - 1; index >= 0; --index)
    if (schedules_[rank].steps[index].target.overlaps(slice)) return describe(schedules_, {rank, index});
  return fmt::format("rank {}", rank);
}

void Dataflow::perform(StepId id) {
  const Step& step = step_at(schedules_, id);
  load(id, step.left, step.action == Action::send ? message_ : left_);
  load(id, step.right, right_);
  switch (step.action) {
    case Action::receive: store(id.rank, step.target, message_); break;
    case Action::copy: store(id.rank, step.target, left_); break;
    case Action::reduce: combine(id, left_, right_); break;
    case Action::reduce_left: combine(id, message_, right_); break;
    case Action::reduce_right: combine(id, left_, message_); break;
    case Action::send:
    case Action::join: break;
  }
}

void Dataflow::load(StepId id, Slice operand, std::vector<Piece>& pieces) const {
  read(id.rank, operand, pieces);
  const bool may_cut = step_at(schedules_, id).action == Action::copy;
  std::size_t at = 0;
  for (const Piece& piece : pieces) {
    if (piece.expression == Piece::unwritten)
      reject(FlawKind::unwritten, schedules_, id,
             "reads " + describe(operand.part(at, piece.size)) + ", which nothing has written");
    if (!may_cut && (piece.origin % element_ != 0 || piece.size % element_ != 0))
      reject(FlawKind::cut_element, schedules_, id, fmt::format("cuts an element of {} bytes", element_));
    at += piece.size;
  }
}

void Dataflow::store(int rank, Slice target, std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) {
    memories_[rank].assign(target.part(0, piece.size), {piece.expression, piece.origin - target.offset});
    target.offset += piece.size;
  }
}

void Dataflow::combine(StepId id, std::span<const Piece> left, std::span<const Piece> right) {
  result_.clear();
  std::size_t left_used = 0;
  std::size_t right_used = 0;
  const auto advance = [](std::span<const Piece>& pieces, std::size_t& used, std::size_t bytes) {
    used += bytes;
    if (used < pieces.front().size) return;
    pieces = pieces.subspan(1);
    used = 0;
  };
  while (!left.empty()) {
    const std::size_t origin = left.front().origin + left_used;
    const std::size_t other_origin = right.front().origin + right_used;
    if (origin != other_origin)
      reject(FlawKind::misplaced, schedules_, id,
             fmt::format("combines byte {} of the vector with byte {}", origin, other_origin));
    const std::size_t bytes = std::min(left.front().size - left_used, right.front().size - right_used);
    append_piece(result_, {expressions_.combine(left.front().expression, right.front().expression), origin, bytes});
    advance(left, left_used, bytes);
    advance(right, right_used, bytes);
  }
  store(id.rank, step_at(schedules_, id).target, result_);
}

}  // namespace topocoll
