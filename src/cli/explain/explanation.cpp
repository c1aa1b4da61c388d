#include "cli/explain/explanation.hpp"

#include <algorithm>

#include "algorithms/slab.hpp"
#include "cli/described_job.hpp"
#include "selection/bounds.hpp"
#include "selection/choice_cache.hpp"

namespace topocoll::cli {
namespace {

// All ranks' schedules are built to count their traffic, which should not keep the user waiting.
constexpr int most_counted_ranks = 2048;
constexpr std::size_t most_counted_steps = 600'000;

int blocks_in_call(Collective collective, int ranks) { return runs_in_slabs(collective) ? 1 : ranks; }

Call call_for(const Question& question, int ranks) {
  const std::size_t unit = question.element * blocks_in_call(question.collective, ranks);
  const std::size_t bytes = question.bytes == 0 ? 0 : std::max(question.bytes / unit, std::size_t{1}) * unit;
  return {question.collective, question.commutative, question.root, bytes, question.element};
}

Problem first_slab_problem(const Call& call, const std::vector<Place>& places) {
  const int blocks = blocks_in_call(call.collective, static_cast<int>(places.size()));
  const std::size_t count = first_slab(call).bytes / call.element / blocks;
  return make_problem({call.collective, count, call.element, call.root, call.commutative}, places);
}

}  // namespace

Explanation::Explanation(const Policy& policy, const JobMap& job, const Question& question)
    : places(places_in(job)),
      placement(places, job.global_links()),
      call(call_for(question, job.size())),
      lower_bound(has_common_size(call.collective) ? lower_bound_seconds(policy.model, placement, call) : 0),
      hardware_assisted(hardware_assisted_seconds(policy.model, placement, call)) {
  if (job.size() <= most_counted_ranks) slab_ = first_slab_problem(call, places);
  Call agreed = call;
  if (!has_common_size(call.collective)) agreed.bytes = 0;
  choice = ChoiceCache(policy, placement).choice_for(agreed);
  is_as_asked = choice.note.empty() && (choice.rule ? choice.rule->request : policy.forced_for(call.collective));
  Ranking ranking = rank_candidates(policy, placement, agreed);
  rejected = std::move(ranking.rejected);

  // An algorithm that is forced, or chosen for the whole size class, may have other parameters than its best.
  const auto is_choice = [&](const Ranking::Priced& priced) {
    return priced.algorithm == choice.algorithm && priced.parameters == choice.parameters;
  };
  if (choice.algorithm && std::ranges::none_of(ranking.ranked, is_choice))
    ranking.ranked.push_back({choice.algorithm, choice.parameters,
                              predict(policy.model, *choice.algorithm, choice.parameters, placement, agreed)});
  std::ranges::stable_sort(ranking.ranked, {}, [](const Ranking::Priced& priced) { return priced.cost.seconds(); });
  for (const Ranking::Priced& priced : ranking.ranked)
    candidates.push_back({priced, is_choice(priced), footprint_of(priced)});
}

std::optional<std::vector<Schedule>> Explanation::schedules(const Ranking::Priced& candidate) const {
  if (!slab_) return std::nullopt;
  const Attempt attempt{*candidate.algorithm, candidate.parameters, placement, *slab_};
  if (estimated_steps(attempt) > most_counted_steps) return std::nullopt;
  return schedules_of(attempt);
}

std::optional<Footprint> Explanation::footprint_of(const Ranking::Priced& candidate) const {
  const auto built = schedules(candidate);
  if (!built) return std::nullopt;
  const Traffic traffic = count_traffic(Execution(*built), places);
  const std::size_t slab = first_slab(call).bytes;
  const double slabs = slab == 0 ? 1 : static_cast<double>(call.bytes) / static_cast<double>(slab);
  const auto in_all = [&](std::size_t amount) { return static_cast<std::size_t>(slabs * static_cast<double>(amount)); };
  return Footprint{traffic.rounds, in_all(traffic.total.messages), in_all(traffic.between_groups().bytes)};
}

}  // namespace topocoll::cli
