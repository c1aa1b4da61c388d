#include "runtime/planner.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// In tasks and extents; a few megabytes.
constexpr std::size_t most_cached_weight = std::size_t{1} << 16;

std::size_t weight_of(const Plan& plan) {
  constexpr std::size_t fixed_part = 8;
  return fixed_part + plan.program.tasks.size() + plan.slab.tasks.size() +
         (plan.key.layout.input.size() + plan.key.layout.output.size()) / 8;
}

}  // namespace

Placement placement_of(const std::vector<int>& job_ranks, const JobMap& map) {
  std::vector<Place> places(job_ranks.size());
  std::ranges::transform(job_ranks, places.begin(), [&](int rank) { return map.place_of(rank); });
  return Placement(places, map.global_links());
}

Planner::Planner(std::vector<int> job_ranks, const Surroundings& surroundings)
    : job_ranks_(std::move(job_ranks)),
      surroundings_(surroundings),
      rank_(static_cast<int>(std::ranges::find(job_ranks_, surroundings.job_rank) - job_ranks_.begin())),
      placement_(placement_of(job_ranks_, surroundings.map)),
      choices_(surroundings.policy, placement_),
      mutex_(surroundings.threaded) {}

std::shared_ptr<const Plan> Planner::plan_for(const PlanKey& key) {
  const std::scoped_lock lock(mutex_);
  if (const auto cached = plans_.find(key); cached != plans_.end()) return cached->second;
  if (cached_weight_ > most_cached_weight) {
    plans_.clear();
    cached_weight_ = 0;
  }
  const std::shared_ptr<const Plan> plan = make_plan(key);
  cached_weight_ += weight_of(*plan);
  return plans_.emplace(plan->key, plan).first->second;
}

void Planner::impose(Choice choice) {
  const std::scoped_lock lock(mutex_);
  imposed_ = std::move(choice);
  plans_.clear();
  cached_weight_ = 0;
}

std::shared_ptr<Plan> Planner::make_plan(const PlanKey& key) {
  auto plan = std::make_shared<Plan>(key, imposed_ ? *imposed_ : choices_.choice_for(key.call));
  const Choice& choice = plan->choice;
  if (!choice.algorithm) return plan;

  if (auto stage = draft_counts_stage(*choice.algorithm, choice.parameters, placement_, key.call, rank_, key.layout)) {
    plan->counts = stage->counts;
    plan->program = compile(std::move(stage->draft), {});
    return plan;
  }
  Call part = key.call;
  if (runs_in_slabs(part.collective) && part.bytes > slab_bytes) {
    part.bytes = plan->slab_size = std::max(part.element, slab_bytes / part.element * part.element);
    plan->slabs = key.call.bytes / plan->slab_size;
    plan->slab = compile(*plan, part, key.layout);
    part.bytes = key.call.bytes % plan->slab_size;
  }
  plan->program = compile(*plan, part, key.layout);
  return plan;
}

Program Planner::second_stage(const Plan& plan, std::span<const std::uint64_t> counts) const {
  return compile(plan, plan.key.call, {plan.key.layout.input, plan.key.layout.output, counts});
}

Program Planner::compile(const Plan& plan, const Call& call, const Layout& layout) const {
  Circumstances circumstances{.in_place = plan.key.overlay};
  if (plan.key.reduces_on_arrival)
    circumstances.reduces_on_arrival = [&](int rank) {
      return surroundings_.policy.memory == Memory::device || route_to(rank).in_shared_memory;
    };
  return compile(draft_schedule(*plan.choice.algorithm, plan.choice.parameters, placement_, call, rank_, layout),
                 circumstances);
}

Program Planner::compile(Draft draft, const Circumstances& circumstances) const {
  return {finish(std::move(draft), circumstances), [&](int rank) { return route_to(rank); }};
}

Program::Route Planner::route_to(int rank) const {
  const int job_rank = job_ranks_[rank];
  if (surroundings_.shared_memory)
    if (const std::optional<int> address = surroundings_.shared_memory->address_of(job_rank)) return {true, *address};
  return {false, job_rank};
}

}  // namespace topocoll
