#include "topology/byte_size.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "topology/input_error.hpp"
#include "topology/spelling.hpp"

namespace topocoll {

std::size_t parse_byte_size(std::string_view text) {
  static constexpr auto units =
      std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB", "kB", "MB", "GB", "TB", "K", "M", "G", "T"});
  static constexpr std::array<double, units.size()> scales{1,   0x1p10, 0x1p20, 0x1p30, 0x1p40, 1e3,   1e6,
                                                           1e9, 1e12,   0x1p10, 0x1p20, 0x1p30, 0x1p40};
  constexpr double largest_size = 0x1p50;

  const std::string plain = folded(text);
  double number = 0;
  const auto [rest, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc{} || !(number >= 0))
    throw InputError(fmt::format("'{}' is not a size such as 512, 64KiB or 1MiB", text));
  const std::string unit = *rest == '\0' ? "b" : folded(rest);
  const auto known = std::ranges::find(units, unit, folded);
  if (known == units.end()) throw InputError(fmt::format("in '{}': {}", text, unknown_name("unit", unit, units)));
  const double bytes = number * scales[known - units.begin()];
  if (bytes > largest_size) throw InputError(fmt::format("'{}' is beyond the largest size, 1024 TiB", text));
  return static_cast<std::size_t>(std::llround(bytes));
}

std::string format_byte_size(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", bytes, units[unit]);
}

}  // namespace topocoll
