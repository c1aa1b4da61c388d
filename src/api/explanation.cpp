#include <fmt/core.h>

#include "api/core.hpp"
#include "api/translation.hpp"
#include "runtime/job.hpp"
#include "topocoll/ways.hpp"

namespace topocoll {
namespace {

Explanation left_to_host(std::string_view reason) { return {{"native"}, std::string(reason), {}, {}}; }

Explanation::Candidate candidate_of(const Algorithm& algorithm, const Parameters& parameters, const Cost& cost) {
  const std::string text = to_string(parameters);
  return {fmt::format("{}{}{}", algorithm.name, text.empty() ? "" : ":", text), cost.seconds()};
}

std::string reason_for(const Choice& choice, const Policy& policy, Collective collective) {
  if (!choice.note.empty()) return choice.note;
  if (policy.forced_for(collective)) return "the settings force it";
  if (choice.rule && choice.rule->request) return fmt::format("the rule at {} asks for it", choice.rule->origin);
  return "the cost model finds it cheapest for calls of about this size";
}

Explanation explain_collective(CommunicatorState& state, const Arguments& arguments) {
  if (!state.bypass_reason().empty()) return left_to_host(state.bypass_reason());
  Job& job = state.job();
  Binding binding;
  if (!bind_call(arguments, {state.rank(), state.size(), job.datatypes(), job.self()}, binding))
    return left_to_host("an argument is invalid");

  const Policy& policy = job.settings().policy;
  const Placement& placement = state.planner().placement();
  const Choice choice = state.planner().plan_for(PlanKey(binding))->choice;
  Explanation explanation = left_to_host(reason_for(choice, policy, arguments.collective));
  if (choice.algorithm)
    explanation.chosen =
        candidate_of(*choice.algorithm, choice.parameters,
                     predict(policy.model, *choice.algorithm, choice.parameters, placement, binding.call));
  const Ranking ranking = rank_candidates(policy, placement, binding.call);
  for (const Ranking::Priced& priced : ranking.ranked)
    explanation.candidates.push_back(candidate_of(*priced.algorithm, priced.parameters, priced.cost));
  for (const Ranking::Rejected& rejected : ranking.rejected)
    explanation.rejected.push_back({std::string(rejected.algorithm->name), std::string(rejected.reason)});
  return explanation;
}

Explanation explain_transfer(const detail::Description& call, detail::Core& core) {
  if (call.rank == MPI_PROC_NULL) return {{"nothing"}, "there is no peer", {}, {}};
  detail::require_rank(call.kind, call.rank, core);
  if (core.link().neighbour_at(call.rank) >= 0) return {{"shared_memory"}, "the peer is on this host", {}, {}};
  return left_to_host(host_has_progress_hook() ? "the peer is not reached through shared memory"
                                               : reason_against_background(Collective::barrier));
}

}  // namespace

Explanation detail::Explaining::operator()(const Description& call) const {
  core->require_open();
  if (is_transfer(call.kind)) return explain_transfer(call, *core);
  const Translation translation(call, *core, false);
  CommunicatorState* const state = (core->parent() && !core->state() ? core->parent() : core.get())->state();
  if (!state) return left_to_host("topocoll is disabled");
  return explain_collective(*state, translation.arguments());
}

std::string Explanation::text() const {
  std::string lines = fmt::format("{}: {}\n", chosen.algorithm, reason);
  for (const Candidate& candidate : candidates)
    lines += fmt::format("{:>12.2f} us  {}\n", candidate.seconds * 1e6, candidate.algorithm);
  for (const Rejection& rejection : rejected)
    lines += fmt::format("{:>15}  {} {}\n", "ruled out", rejection.algorithm, rejection.reason);
  return lines;
}

}  // namespace topocoll
