#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topocoll {

/// Ranks in any order, with each run of equal steps as FIRST-LAST:STEP: "0-7,9,30-10:5".
std::string format_rank_list(std::span<const int> ranks);

/// Throws InputError unless the ranks are all different, and below `job_size`.
std::vector<int> parse_rank_list(std::string_view text, int job_size);

}  // namespace topocoll
