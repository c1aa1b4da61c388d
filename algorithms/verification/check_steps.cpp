#include <algorithm>

#include "algorithms/verification/checks.hpp"

namespace topocoll {
namespace {

/// Bytes of one buffer, as sorted runs with gaps between them.
class Region {
 public:
  Region(Slice start, const std::vector<Extent>& extents) : buffer_(start.buffer) {
    std::vector<Extent> sorted = extents;
    if (!std::ranges::is_sorted(sorted, {}, &Extent::offset)) std::ranges::sort(sorted, {}, &Extent::offset);
    for (const Extent& extent : sorted) {
      const Slice next = start.part(extent.offset, extent.size);
      if (!runs_.empty() && runs_.back().end() == next.offset)
        runs_.back().size += next.size;
      else if (!next.empty())
        runs_.push_back(next);
    }
  }

  bool contains(Slice slice) const {
    const auto next = std::ranges::upper_bound(runs_, slice.offset, {}, &Slice::offset);
    if (slice.buffer != buffer_ || next == runs_.begin()) return false;
    return slice.size <= next[-1].size && slice.offset <= next[-1].end() - slice.size;
  }

 private:
  Buffer buffer_;
  std::vector<Slice> runs_;
};

bool has_fitting_slices(const Step& step) {
  const std::size_t bytes = step.bytes();
  const auto uses = [&](bool target, bool left, bool right) {
    return step.target.size == (target ? bytes : 0) && step.left.size == (left ? bytes : 0) &&
           step.right.size == (right ? bytes : 0);
  };
  switch (step.action) {
    case Action::send: return uses(false, true, false);
    case Action::receive: return uses(true, false, false);
    case Action::copy:
    case Action::reduce_right: return uses(true, true, false);
    case Action::reduce: return uses(true, true, true);
    case Action::reduce_left: return uses(true, false, true);
    case Action::join: break;
  }
  return uses(false, false, false);
}

void check_form(Schedules schedules, StepId id) {
  const Schedule& schedule = schedules[id.rank];
  const Step& step = step_at(schedules, id);
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) reject(FlawKind::malformed, schedules, id, cause);
  };
  require(has_fitting_slices(step), "has slices whose sizes do not fit its action");
  for (const Slice operand : {step.left, step.right})
    require(operand == step.target || !operand.overlaps(step.target), "has a target that partly overlaps an operand");

  const std::span<const int> peers = schedule.peers_of(step);
  require(step.action == Action::send ? !peers.empty() : peers.size() == (step.arrives() ? 1 : 0),
          "has the wrong number of peers");
  for (const int peer : peers) {
    require(peer >= 0 && peer < std::ssize(schedules), "names a rank that does not exist");
    require(peer != id.rank, "has its own rank as its peer");
  }
  for (const int earlier : schedule.prerequisites_of(step))
    require(earlier >= 0 && earlier < id.index, "has a prerequisite that is no earlier step");
  require(id.index == 0 || schedule.steps[id.index - 1].round <= step.round, "follows a step of a later round");
  require(step.after.end <= step.round, "waits for a round that is not over");
}

}  // namespace

void check_steps(const Problem& problem, Schedules schedules, int rank) {
  const Region input(input_start(problem, rank), problem.buffers[rank].input);
  const Region output(output_start(problem, rank), problem.buffers[rank].output);
  const Region scratch({Buffer::scratch}, {{0, schedules[rank].scratch_bytes}});
  const bool output_is_writable = may_write_output(problem, rank);

  for (StepId id{rank, 0}; id.index < std::ssize(schedules[rank].steps); ++id.index) {
    check_form(schedules, id);
    const Step& step = step_at(schedules, id);
    for (const Slice slice : {step.target, step.left, step.right})
      if (!slice.empty() && !scratch.contains(slice) && !output.contains(slice) && !input.contains(slice))
        reject(FlawKind::out_of_bounds, schedules, id, "reaches outside the buffer's blocks with " + describe(slice));
    if (step.target.empty() || step.target.buffer == Buffer::scratch) continue;
    if (!output.contains(step.target) || !output_is_writable)
      reject(FlawKind::input_written, schedules, id, "writes to memory that must stay as it was");
  }
}

}  // namespace topocoll
