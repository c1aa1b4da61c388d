#pragma once

#include <string>
#include <string_view>

#include "selection/calibration/fit.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

/// The file's text with the calibration in commented tables. A level that was not measured keeps an earlier table.
/// `occasion` says on what job and when. Throws InputError.
std::string with_calibration(const TextFile& file, const Calibration& calibration, std::string_view occasion);

}  // namespace topocoll
