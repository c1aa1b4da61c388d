#include "algorithms/verification/prove.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "algorithms/catalogue.hpp"

namespace topocoll {
namespace {

Layout layout_of(const Problem& problem, int rank, std::span<const std::uint64_t> counts = {}) {
  if (!has_varying_counts(problem.call.collective)) return {};
  return {problem.buffers[rank].input, problem.buffers[rank].output, counts};
}

std::vector<std::vector<std::uint64_t>> run_counts_stage(const Attempt& attempt) {
  const Problem& problem = attempt.problem;
  std::vector<Schedule> schedules;
  std::vector<std::size_t> counts_of_rank;
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    std::optional<CountsStage> stage = draft_counts_stage(attempt.algorithm, attempt.parameters, attempt.placement,
                                                          problem.call, rank, layout_of(problem, rank));
    if (!stage) return std::vector<std::vector<std::uint64_t>>(problem.ranks());
    schedules.push_back(finish(std::move(stage->draft), {}));
    counts_of_rank.push_back(stage->counts);
  }
  try {
    return gather_counts(problem, schedules, counts_of_rank);
  } catch (const Flaw& flaw) {
    throw Flaw(flaw.kind(), std::string("in the stage of counts, ") + flaw.what());
  }
}

}  // namespace

std::size_t estimated_steps(const Attempt& attempt) {
  const Problem& problem = attempt.problem;
  const int rank = (problem.call.root + problem.ranks() / 2 + 1) % problem.ranks();
  const RankBuffers& buffers = problem.buffers[rank];
  if (attempt.algorithm.emit_counts) return problem.ranks() * (buffers.input.size() + buffers.output.size());
  const Draft draft = draft_schedule(attempt.algorithm, attempt.parameters, attempt.placement, problem.call, rank,
                                     layout_of(problem, rank));
  return problem.ranks() * std::max(draft.steps.size(), draft.peers.size());
}

std::vector<Schedule> schedules_of(const Attempt& attempt) {
  const Problem& problem = attempt.problem;
  const std::vector<std::vector<std::uint64_t>> counts = run_counts_stage(attempt);
  std::vector<Schedule> schedules;
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    const auto on_arrival = [&](int peer) { return is_picked(attempt.reduces_on_arrival, rank, peer); };
    schedules.push_back(finish(draft_schedule(attempt.algorithm, attempt.parameters, attempt.placement, problem.call,
                                              rank, layout_of(problem, rank, counts[rank])),
                               {problem.buffers[rank].in_place, on_arrival}));
  }
  return schedules;
}

Proof prove(const Attempt& attempt) { return verify(attempt.problem, schedules_of(attempt)); }

Proof prove(const Algorithm& algorithm, const Parameters& parameters, const Problem& problem) {
  return prove({algorithm, parameters, Placement(problem.places), problem});
}

void prove_reproducible(const Attempt& attempt) {
  Attempt pinned = attempt;
  pinned.parameters = attempt.parameters.with(*attempt.algorithm.reproducible);

  const Algorithm& reference =
      *std::ranges::find_if(algorithms_for(attempt.algorithm.collective),
                            [](const Algorithm& entry) { return entry.reproducible.has_value(); });
  Problem in_one_node = attempt.problem;
  std::ranges::fill(in_one_node.places, Place{});
  if (prove(pinned).fingerprint != prove(reference, *reference.reproducible, in_one_node).fingerprint)
    throw Flaw(
        FlawKind::irreproducible,
        fmt::format("with its reproducible parameters ({}), it reduces in another order than {} does in one node",
                    to_string(pinned.parameters), reference.name));
}

}  // namespace topocoll
