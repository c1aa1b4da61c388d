#include "topology/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace topocoll {
namespace {

constexpr std::size_t longest_quoted_name = 80;
constexpr std::size_t most_listed_names = 12;

}  // namespace

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string folded(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  std::string result(text.substr(0, text.find_last_not_of(blanks) + 1));
  for (char& letter : result)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return result;
}

std::string_view nearest_name(std::string_view written, std::span<const std::string_view> valid) {
  const std::string name = folded(written.substr(0, longest_quoted_name));
  return *std::ranges::min_element(valid, {},
                                   [&](std::string_view other) { return edit_distance(name, folded(other)); });
}

std::string unknown_name(std::string_view kind, std::string_view written, std::span<const std::string_view> valid) {
  std::string message = fmt::format("unknown {} '{}'; did you mean '{}'?", kind, written.substr(0, longest_quoted_name),
                                    nearest_name(written, valid));
  if (valid.size() <= most_listed_names) message += fmt::format(" (valid: {})", fmt::join(valid, ", "));
  return message;
}

}  // namespace topocoll
