#include <algorithm>

#include "algorithms/schedule/draft.hpp"
#include "algorithms/schedule/slice_map.hpp"

namespace topocoll {

void overlay_input(Draft& draft, Overlay overlay) {
  const auto overlaid = [&](Slice slice) {
    if (slice.empty() || slice.buffer == Buffer::scratch) return slice;
    const std::size_t start = slice.buffer == Buffer::input ? overlay.input : overlay.output;
    return Slice{Buffer::output, start + slice.offset, slice.size};
  };

  std::vector<Step> saves;
  std::map<std::pair<std::size_t, std::size_t>, Slice> saved;
  const auto saved_copy = [&](Slice original) {
    const auto [entry, is_new] = saved.try_emplace({original.offset, original.size});
    if (is_new) {
      entry->second = draft.new_scratch(original.size);
      saves.push_back({.action = Action::copy, .target = entry->second, .left = original});
    }
    return entry->second;
  };
  const auto is_idle = [](const Step& step) { return step.action == Action::copy && step.target == step.left; };

  SliceMap<bool> overwritten;
  for (Step& step : draft.steps) {
    step.target = overlaid(step.target);
    for (Slice* operand : {&step.left, &step.right}) {
      const bool is_input = operand->buffer == Buffer::input;
      *operand = overlaid(*operand);
      const bool straddles_target = operand->overlaps(step.target) && *operand != step.target;
      if (is_input && (straddles_target || overwritten.any(*operand))) *operand = saved_copy(*operand);
    }
    if (!is_idle(step)) overwritten.assign(step.target, true);
  }
  std::erase_if(draft.steps, is_idle);
  draft.steps.insert(draft.steps.begin(), saves.begin(), saves.end());
}

}  // namespace topocoll
