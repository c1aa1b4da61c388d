#pragma once

#include <string>
#include <vector>

#include "runtime/profile/profile.hpp"
#include "selection/settings.hpp"
#include "topology/job_map.hpp"

namespace topocoll {

constexpr int report_format = 2;

/// All that goes into a report.
struct JobFacts {
  const Settings& settings;
  const JobMap& map;  ///< empty if topocoll was disabled
  std::string program;
  std::string mpi;
  double seconds;
  std::vector<double> seconds_in_calls;  ///< by rank
  std::vector<int> has_matched;          ///< by rule
  Profile profile;
};

/// JSON, of under 5 MB for any job.
std::string report_text(JobFacts job);

}  // namespace topocoll
