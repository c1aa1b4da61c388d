#include "runtime/planners.hpp"

#include <algorithm>
#include <numeric>

#include <boost/container_hash/hash.hpp>

#include "transport/host_mpi.hpp"

namespace topocoll {

Planners::Planners(MPI_Comm job, const Planner::Surroundings& surroundings) : surroundings_(surroundings) {
  PMPI_Comm_group(job, &job_group_);
}

Planners::~Planners() { PMPI_Group_free(&job_group_); }

std::shared_ptr<Planner> Planners::planner_for(std::vector<int> job_ranks) {
  if (std::ranges::count(job_ranks, MPI_UNDEFINED) > 0) return nullptr;
  const std::size_t hash = boost::hash_value(job_ranks);

  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry)
    if (auto planner = entry->second.lock(); planner && planner->job_ranks() == job_ranks) return planner;
  std::erase_if(by_hash_, [](const auto& entry) { return entry.second.expired(); });
  auto planner = std::make_shared<Planner>(std::move(job_ranks), surroundings_);
  by_hash_.emplace(hash, planner);
  return latest_[made_++ % latest_.size()] = planner;
}

std::vector<int> Planners::job_ranks_of(MPI_Comm comm) const {
  std::vector<int> job_ranks(size_of(comm));
  std::iota(job_ranks.begin(), job_ranks.end(), 0);
  MPI_Group group = MPI_GROUP_NULL;
  check(PMPI_Comm_group(comm, &group));
  // Open MPI translates in quadratic time, but gives duplicates the same group.
  if (group != job_group_) {
    const std::vector<int> ranks = job_ranks;
    if (PMPI_Group_translate_ranks(group, size_of(comm), ranks.data(), job_group_, job_ranks.data()) != MPI_SUCCESS)
      job_ranks = {MPI_UNDEFINED};
  }
  PMPI_Group_free(&group);
  return job_ranks;
}

}  // namespace topocoll
