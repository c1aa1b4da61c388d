#include <algorithm>
#include <iterator>

#include "algorithms/schedule/draft.hpp"
#include "algorithms/schedule/slice_map.hpp"

namespace topocoll {
namespace {

/// The steps that last touched a run of bytes.
struct Accesses {
  int writer = -1;
  std::vector<int> readers;
};

class StepLinker {
 public:
  explicit StepLinker(Schedule& schedule) : schedule_(schedule) {}

  void add(const Step& step) {
    if (!step.after.empty()) {
      const int join = join_for(step.after, step.round);
      schedule_.prerequisites.push_back(join);
    }
    const int index = static_cast<int>(schedule_.steps.size());
    for (const Slice operand : {step.left, step.right}) {
      if (operand.buffer == Buffer::input) continue;  // nothing writes to it
      accesses_.visit(operand, [&](Accesses& run) {
        require(run.writer, index);
        run.readers.push_back(index);
      });
    }
    accesses_.visit(step.target, [&](const Accesses& run) {
      require(run.writer, index);
      for (const int reader : run.readers) require(reader, index);
    });
    accesses_.assign(step.target, {index, {}});
    append(step);
  }

 private:
  void require(int earlier, int index) {
    if (earlier >= 0 && earlier != index) schedule_.prerequisites.push_back(earlier);
  }

  /// One step stands for the rounds, so that m steps after n others need m + n links.
  int join_for(Run rounds, int round) {
    const auto& steps = schedule_.steps;
    const auto [join, is_new] = joins_.try_emplace(rounds, static_cast<int>(steps.size()));
    if (is_new) {
      // A window waits for ever more rounds from the same first one, and its last join stands for most of them.
      int first_open = rounds.first;
      if (join != joins_.begin() && std::prev(join)->first.first == rounds.first) {
        schedule_.prerequisites.push_back(std::prev(join)->second);
        first_open = std::prev(join)->first.end;
      }
      auto step = std::ranges::lower_bound(steps, first_open, {}, &Step::round);
      for (; step != steps.end() && step->round < rounds.end; ++step)
        schedule_.prerequisites.push_back(static_cast<int>(step - steps.begin()));
      append({.action = Action::join, .round = round});
    }
    return join->second;
  }

  /// Gives the step the prerequisites that were listed since the previous one.
  void append(Step step) {
    auto& listed = schedule_.prerequisites;
    const int first = schedule_.steps.empty() ? 0 : schedule_.steps.back().prerequisites.end;
    std::sort(listed.begin() + first, listed.end());
    listed.erase(std::unique(listed.begin() + first, listed.end()), listed.end());
    step.prerequisites = {first, static_cast<int>(listed.size())};
    schedule_.steps.push_back(step);
  }

  Schedule& schedule_;
  SliceMap<Accesses> accesses_;
  std::map<Run, int> joins_;
};

}  // namespace

void link_steps(Schedule& schedule) {
  const std::vector<Step> unlinked = std::exchange(schedule.steps, {});
  schedule.steps.reserve(unlinked.size());
  StepLinker linker(schedule);
  for (const Step& step : unlinked) linker.add(step);
}

}  // namespace topocoll
