#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/planner.hpp"

namespace topocoll {

/// Finds the planner for a communicator's list of ranks, without communicating.
class Planners {
 public:
  Planners(MPI_Comm job, const Planner::Surroundings& surroundings);
  Planners(const Planners&) = delete;
  Planners& operator=(const Planners&) = delete;
  ~Planners();

  /// Null if a member is not in the job.
  std::shared_ptr<Planner> planner_for(MPI_Comm comm) { return planner_for(job_ranks_of(comm)); }
  std::shared_ptr<Planner> planner_for(std::vector<int> job_ranks);
  /// With MPI_UNDEFINED among them if a member is not in the job.
  std::vector<int> job_ranks_of(MPI_Comm comm) const;

 private:
  Planner::Surroundings surroundings_;
  MPI_Group job_group_ = MPI_GROUP_NULL;
  std::mutex mutex_;
  std::multimap<std::size_t, std::weak_ptr<Planner>> by_hash_;
  /// Programs make and free the same communicator over and over, so the latest planners outlive theirs.
  std::array<std::shared_ptr<Planner>, 8> latest_;
  std::size_t made_ = 0;
};

}  // namespace topocoll
