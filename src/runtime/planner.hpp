#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/plan.hpp"
#include "selection/choice_cache.hpp"
#include "topology/job_map.hpp"
#include "transport/shared_memory.hpp"

namespace topocoll {

Placement placement_of(const std::vector<int>& job_ranks, const JobMap& map);

/// Plans the calls among one list of ranks. All communicators with that list share it, in any thread.
class Planner {
 public:
  struct Surroundings {
    const JobMap& map;
    const Policy& policy;
    const SharedMemory* shared_memory;
    int job_rank;
    bool threaded;
  };

  Planner(std::vector<int> job_ranks, const Surroundings& surroundings);

  const std::vector<int>& job_ranks() const { return job_ranks_; }
  const Placement& placement() const { return placement_; }

  std::shared_ptr<const Plan> plan_for(const PlanKey& key);
  /// For measurements: all calls take this choice from now on, whatever the policy. It must apply to them.
  void impose(Choice choice);
  /// The program that follows a plan's exchange of counts.
  Program second_stage(const Plan& plan, std::span<const std::uint64_t> counts) const;

 private:
  struct Hash {
    std::size_t operator()(const PlanKey& key) const { return key.hash(); }
  };

  std::shared_ptr<Plan> make_plan(const PlanKey& key);
  Program compile(const Plan& plan, const Call& call, const Layout& layout) const;
  Program compile(Draft draft, const Circumstances& circumstances) const;
  Program::Route route_to(int rank) const;

  std::vector<int> job_ranks_;
  Surroundings surroundings_;
  int rank_;
  Placement placement_;
  ChoiceCache choices_;
  std::optional<Choice> imposed_;
  OptionalMutex<> mutex_;
  std::unordered_map<PlanKey, std::shared_ptr<const Plan>, Hash> plans_;
  std::size_t cached_weight_ = 0;
};

}  // namespace topocoll
