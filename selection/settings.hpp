#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "selection/selector.hpp"
#include "topology/discovery_options.hpp"

namespace topocoll {

/// All that a user can set. Every rank has the same.
struct Settings {
  bool disable = false;
  DiscoveryOptions discovery;
  Policy policy;
  bool is_calibrated = false;  ///< a config has given figures of the model
  std::string report;
  std::string record;
  /// Whether the job may hold GPU memory. Unset leaves that to be found out.
  std::optional<bool> gpu_memory;
  /// Whether the host MPI can read and write device memory. Unset leaves that to be asked.
  std::optional<bool> gpu_aware_mpi;
  bool shared_memory = true;
  bool check = false;
  double watchdog_seconds = 0;  ///< 0 is off

  bool is_observed() const { return !report.empty() || !record.empty(); }
};

/// Collects what the settings come from into one text, for one rank to send to the others. Throws InputError.
/// The variables lie over the file that TOPOCOLL_CONFIG names, and that over the site's file, which may be missing.
std::string read_settings_sources(const std::string& site_file);

/// Throws InputError, the same on every rank.
Settings parse_settings(std::string_view sources);

/// A message for each NAME=VALUE whose name is close to that of one of our variables.
std::vector<std::string> warn_of_misspelt_variables(const char* const* environment);

}  // namespace topocoll
