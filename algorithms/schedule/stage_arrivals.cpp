#include "algorithms/schedule/draft.hpp"
#include "algorithms/schedule/slice_map.hpp"

namespace topocoll {
namespace {

/// The bytes that the sends of one round tie up, directly or through steps that wait for them.
class TiedBytes {
 public:
  bool delay(const Step& step) const {
    return read_.any(step.target) || written_.any(step.target) || written_.any(step.left) || written_.any(step.right);
  }

  void note(const Step& step) {
    if (step.action != Action::send && !delay(step)) return;
    read_.assign(step.left, true);
    read_.assign(step.right, true);
    written_.assign(step.target, true);
  }

 private:
  SliceMap<bool> read_;
  SliceMap<bool> written_;
};

/// The step that does to `stage` what `arrival` would have done to the message.
Step from_stage(Step arrival, Slice stage) {
  (arrival.action == Action::reduce_right ? arrival.right : arrival.left) = stage;
  arrival.action = arrival.action == Action::receive ? Action::copy : Action::reduce;
  arrival.peers = {};
  return arrival;
}

}  // namespace

void stage_arrivals(Draft& draft, const std::function<bool(int)>& reduces_on_arrival) {
  const auto can_arrive_in_place = [&](const Step& step) {
    return step.action == Action::receive || (reduces_on_arrival && reduces_on_arrival(draft.peers_of(step).front()));
  };

  std::vector<Step> steps;
  steps.reserve(2 * draft.steps.size());
  TiedBytes tied;
  for (Step step : draft.steps) {
    if (!steps.empty() && steps.back().round != step.round) tied = {};
    if (step.arrives() && (!can_arrive_in_place(step) || tied.delay(step))) {
      const Slice stage = draft.new_scratch(step.bytes());
      steps.push_back(
          {.action = Action::receive, .round = step.round, .target = stage, .peers = step.peers, .after = step.after});
      step = from_stage(step, stage);
    }
    tied.note(step);
    steps.push_back(step);
  }
  draft.steps = std::move(steps);
}

}  // namespace topocoll
