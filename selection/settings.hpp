#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "selection/selector.hpp"
#include "topology/discovery_options.hpp"

namespace topocoll {

/// All that a user can set. Every rank has the same.
struct Settings {
  bool disable = false;
  DiscoveryOptions discovery;
  Policy policy;
  std::string report;
  /// Whether the job may hold GPU memory. Unset leaves that to be found out.
  std::optional<bool> gpu_memory;
  bool shared_memory = true;
  bool check = false;
  double watchdog_seconds = 0;  ///< 0 is off
};

/// Collects what the settings come from into one text, for one rank to send to the others. Throws InputError.
std::string read_settings_sources();

/// Throws InputError, the same on every rank.
Settings parse_settings(std::string_view sources);

}  // namespace topocoll
