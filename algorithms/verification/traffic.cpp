#include "algorithms/verification/traffic.hpp"

#include <algorithm>

namespace topocoll {
namespace {

void raise_to(std::size_t& most, std::size_t value) { most = std::max(most, value); }

void count_rank(Traffic& traffic, const Schedule& schedule, const Place& place, std::span<const Place> places) {
  Traffic own;
  for (const Step& step : schedule.steps) {
    if (step.action == Action::send)
      for (const int peer : schedule.peers_of(step)) {
        own.sent.add(step.bytes());
        traffic.total.add(step.bytes());
        traffic.by_level[static_cast<std::size_t>(shared_level(place, places[peer]))].add(step.bytes());
      }
    if (step.arrives()) own.received.add(step.bytes());
    if (step.action != Action::receive)
      (step.action == Action::copy ? own.copied_bytes : own.reduced_bytes) += step.target.size;
  }
  for (const auto direction : {&Traffic::sent, &Traffic::received}) {
    raise_to((traffic.*direction).messages, (own.*direction).messages);
    raise_to((traffic.*direction).bytes, (own.*direction).bytes);
  }
  raise_to(traffic.copied_bytes, own.copied_bytes);
  raise_to(traffic.reduced_bytes, own.reduced_bytes);
  raise_to(traffic.scratch_bytes, schedule.scratch_bytes);
  raise_to(traffic.steps, schedule.steps.size());
}

/// How far one rank has got, in effective rounds.
struct RankClock {
  int label = -1;  // Step::round
  int at_start = 0;
  int latest = 0;

  int start_of(const Step& step) {
    if (step.round != label) *this = {step.round, latest, latest};
    return at_start;
  }
};

}  // namespace

std::vector<int> effective_rounds(const Execution& execution) {
  const Schedules schedules = execution.schedules();
  std::vector<int> rounds(execution.step_count());
  std::vector<RankClock> clocks(schedules.size());
  const auto round_start = [&](StepId id) { return clocks[id.rank].start_of(step_at(schedules, id)); };
  const auto ready = [&](StepId id) {
    int round = round_start(id);
    for (const int earlier : schedules[id.rank].prerequisites_of(step_at(schedules, id)))
      round = std::max(round, rounds[execution.number_of({id.rank, earlier})]);
    return round;
  };
  const auto end_in = [&](StepId id, int round) {
    rounds[execution.number_of(id)] = round;
    clocks[id.rank].latest = std::max(clocks[id.rank].latest, round);
  };

  for (const StepId id : execution.order()) {
    const std::span<const StepId> arrivals = execution.partners_of(id);
    int round = ready(id) + (arrivals.empty() ? 0 : 1);
    for (const StepId arrival : arrivals) round = std::max(round, round_start(arrival) + 1);
    end_in(id, round);
    for (const StepId arrival : arrivals) end_in(arrival, std::max(round, ready(arrival)));
  }
  return rounds;
}

Traffic count_traffic(const Execution& execution, std::span<const Place> places) {
  Traffic traffic;
  for (const int round : effective_rounds(execution)) traffic.rounds = std::max(traffic.rounds, round);
  for (std::size_t rank = 0; rank < places.size(); ++rank)
    count_rank(traffic, execution.schedules()[rank], places[rank], places);
  return traffic;
}

}  // namespace topocoll
