#include "selection/config/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

struct UnitOfMeasure {
  std::string_view name;
  double factor;
};

// We write the first few of each list, which rise.
constexpr std::size_t written_units = 4;
constexpr auto time_units =
    std::to_array<UnitOfMeasure>({{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"µs", 1e-6}, {"min", 60}});
constexpr auto rate_units = std::to_array<UnitOfMeasure>({{"kB/s", 1e3},
                                                          {"MB/s", 1e6},
                                                          {"GB/s", 1e9},
                                                          {"TB/s", 1e12},
                                                          {"B/s", 1},
                                                          {"MiB/s", 0x1p20},
                                                          {"GiB/s", 0x1p30},
                                                          {"Mbit/s", 1e6 / 8},
                                                          {"Gbit/s", 1e9 / 8}});

std::span<const UnitOfMeasure> units_of(Quantity quantity) {
  if (quantity == Quantity::time) return time_units;
  return rate_units;
}

double factor_of(Quantity quantity, std::string_view unit) {
  if (unit.empty()) return 1;
  if (quantity == Quantity::rate && unit.ends_with("b/s"))
    throw InputError(fmt::format("{} could be bits or bytes; write it like Gbit/s or GB/s", quote(unit)));
  std::vector<std::string_view> names;
  for (const UnitOfMeasure& known : units_of(quantity)) {
    if (folded(known.name) == folded(unit)) return known.factor;
    names.push_back(known.name);
  }
  throw InputError(unknown_name("unit", unit, names));
}

std::size_t parse_count(std::string_view text) {
  const std::optional<std::uint64_t> count = parse_number(text);
  if (!count || *count == 0) throw InputError(fmt::format("{} is no count, nor a range like \"4..16\"", quote(text)));
  return *count;
}

Interval parse_interval(std::string_view text, std::size_t (*parse_end)(std::string_view)) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    if (text.find('-', 1) != std::string_view::npos)
      throw InputError(fmt::format("{} is no range; put two dots between its ends", quote(text)));
    const std::size_t only = parse_end(trim(text));
    return {only, only};
  }
  const std::string_view least = trim(text.substr(0, dots));
  const std::string_view most = trim(text.substr(dots + 2));
  const Interval interval{least.empty() ? 0 : parse_end(least), most.empty() ? Interval::endless : parse_end(most)};
  if (interval.least > interval.most) throw InputError(fmt::format("the range {} is empty", quote(text)));
  return interval;
}

}  // namespace

bool parse_switch(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>({"0", "1", "no", "yes", "false", "true", "off", "on"});
  const auto word = std::ranges::find(words, folded(text));
  if (word == words.end()) throw InputError(unknown_name("value", text, words));
  return (word - words.begin()) % 2 == 1;
}

double parse_quantity(Quantity quantity, std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) throw InputError(fmt::format("{} is negative", quote(text)));
  if (quantity == Quantity::size) return static_cast<double>(parse_byte_size(text));

  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit = trim(text.substr(rest - text.data()));
  if (error != std::errc{}) throw InputError(fmt::format("{} is not a number", quote(text)));
  if (unit.starts_with(',')) throw InputError(fmt::format("{} has a comma; write decimals with a point", quote(text)));
  number *= factor_of(quantity, unit);
  if (!std::isfinite(number)) throw InputError(fmt::format("{} is not finite", quote(text)));
  if (quantity == Quantity::rate && number < 1) throw InputError(fmt::format("{} is below 1 B/s", quote(text)));
  return number;
}

std::string format_quantity(Quantity quantity, double value) {
  if (quantity == Quantity::size) return format_byte_size(static_cast<std::size_t>(value));
  const auto units = units_of(quantity).first(written_units);
  const auto unit = std::find_if(units.rbegin(), units.rend() - 1, [&](auto& known) { return known.factor <= value; });
  return fmt::format("{:.4g} {}", value / unit->factor, unit->name);
}

Interval parse_counts(std::string_view text) { return parse_interval(text, parse_count); }

Interval parse_sizes(std::string_view text) { return parse_interval(text, parse_byte_size); }

}  // namespace topocoll
