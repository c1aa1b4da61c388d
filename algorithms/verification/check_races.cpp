#include <algorithm>

#include "algorithms/schedule/slice_map.hpp"
#include "algorithms/verification/checks.hpp"

namespace topocoll {
namespace {

/// Whether a chain of prerequisites leads from one step back to another.
bool waits_for(const Schedule& schedule, int later, int earlier) {
  if (std::ranges::binary_search(schedule.prerequisites_of(schedule.steps[later]), earlier)) return true;
  std::vector<bool> awaited(later + 1);
  awaited[later] = true;
  for (int index = later; index > earlier; --index)
    if (awaited[index])
      for (const int prerequisite : schedule.prerequisites_of(schedule.steps[index])) awaited[prerequisite] = true;
  return awaited[earlier];
}

}  // namespace

void check_races(Schedules schedules, int rank) {
  const Schedule& schedule = schedules[rank];
  const int steps = static_cast<int>(schedule.steps.size());

  // Writers of a byte form a chain, so a step needs ordering only against the nearest writer on either side of it.
  for (const bool forwards : {true, false}) {
    SliceMap<std::optional<int>> nearest_writer;
    for (int done = 0; done < steps; ++done) {
      const int index = forwards ? done : steps - 1 - done;
      const auto require_order = [&](Slice run, std::optional<int> writer) {
        if (writer && !waits_for(schedule, std::max(index, *writer), std::min(index, *writer)))
          reject(FlawKind::race, schedules, {rank, index},
                 "races for " + describe(run) + " with " + describe(schedules, {rank, *writer}));
      };
      const Step& step = schedule.steps[index];
      for (const Slice slice : {step.left, step.right, forwards ? step.target : Slice{}})
        if (!slice.empty() && slice.buffer != Buffer::input) nearest_writer.read(slice, require_order);
      nearest_writer.assign(step.target, index);
    }
  }
}

}  // namespace topocoll
