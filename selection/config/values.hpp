#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "selection/rules.hpp"

// The values of variables and keys, as text. What reads them throws InputError; callers add where the text stands.
namespace topocoll {

bool parse_switch(std::string_view text);

enum class Quantity : std::uint8_t { time, rate, size };

/// Reads "1.5 us", "25 GB/s" or "16 KiB". A bare number is in seconds, bytes per second or bytes.
double parse_quantity(Quantity quantity, std::string_view text);
/// With a fitting unit and four significant digits.
std::string format_quantity(Quantity quantity, double value);

/// Read "4..16", "4..", "..16" or "4". The ends of a range of sizes may have units.
Interval parse_counts(std::string_view text);
Interval parse_sizes(std::string_view text);

}  // namespace topocoll
