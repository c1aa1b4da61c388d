#include "algorithms/schedule/draft.hpp"

namespace topocoll {

Slice Draft::new_scratch(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  const Slice slice{Buffer::scratch, scratch_bytes, bytes};
  if (bytes > 0) scratch_starts.push_back(scratch_bytes);
  scratch_bytes += (bytes + cache_line - 1) / cache_line * cache_line;
  return slice;
}

Schedule finish(Draft draft, const Circumstances& circumstances) {
  if (circumstances.in_place) overlay_input(draft, *circumstances.in_place);
  stage_arrivals(draft, circumstances.reduces_on_arrival);
  reuse_scratch(draft);
  link_steps(draft);
  return std::move(static_cast<Schedule&>(draft));
}

}  // namespace topocoll
