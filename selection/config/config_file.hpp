#pragma once

#include "selection/settings.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

/// Lays a TOML file over the settings: its values win, and its rules come first. Throws InputError.
void apply_config(Settings& settings, const TextFile& file);

}  // namespace topocoll
