#pragma once

#include <span>
#include <string>
#include <string_view>

namespace topocoll {

/// In lower case, without blanks at either end.
std::string folded(std::string_view text);

/// The fewest letters to add, drop or change.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// The valid name that takes the fewest edits to reach. There must be at least one.
std::string_view nearest_name(std::string_view written, std::span<const std::string_view> valid);

/// "unknown KIND 'WRITTEN'; did you mean 'NEAREST'?", with the valid names if they are few.
std::string unknown_name(std::string_view kind, std::string_view written, std::span<const std::string_view> valid);

}  // namespace topocoll
