#include <boost/dynamic_bitset.hpp>
#include <fmt/format.h>

#include "algorithms/verification/checks.hpp"

namespace topocoll {

void check_barrier(const Execution& execution) {
  using Ranks = boost::dynamic_bitset<>;
  const Schedules schedules = execution.schedules();
  std::vector<Ranks> entered_before_step(execution.step_count());
  std::vector<Ranks> entered_before_exit(schedules.size(), Ranks(schedules.size()));

  // A sender learns nothing from its send, which a transport may buffer.
  const auto finish_step = [&](StepId id, Ranks entered) {
    entered.set(id.rank);
    for (const int earlier : schedules[id.rank].prerequisites_of(step_at(schedules, id)))
      entered |= entered_before_step[execution.number_of({id.rank, earlier})];
    entered_before_exit[id.rank] |= entered;
    entered_before_step[execution.number_of(id)] = std::move(entered);
  };
  for (const StepId id : execution.order()) {
    finish_step(id, Ranks(schedules.size()));
    for (const StepId arrival : execution.partners_of(id))
      finish_step(arrival, entered_before_step[execution.number_of(id)]);
  }

  for (std::size_t rank = 0; rank < schedules.size(); ++rank) {
    const Ranks unheard = ~entered_before_exit[rank].set(rank);
    if (unheard.any())
      throw Flaw(FlawKind::early_exit, fmt::format("rank {} can finish all its {} steps before rank {} has entered",
                                                   rank, schedules[rank].steps.size(), unheard.find_first()));
  }
}

}  // namespace topocoll
