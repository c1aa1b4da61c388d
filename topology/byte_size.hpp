#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace topocoll {

/// Reads "512", "64KiB", "1.5 MB" or "4M" (a bare prefix is binary), in any letter case. Throws InputError.
std::size_t parse_byte_size(std::string_view text);

/// In the largest binary unit that divides it, so that it reads back exactly: "64 KiB".
std::string format_byte_size(std::size_t bytes);

}  // namespace topocoll
