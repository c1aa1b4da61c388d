#include "topology/sources/hostlist.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace topocoll {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

struct NumberRange {
  std::uint64_t first;
  std::uint64_t last;
  std::size_t width;
};

/// Fixed text, and the bracket that follows it, if any.
struct NamePiece {
  std::string_view text;
  std::string_view bracket;
};

/// One entry of a hostlist: the product of its brackets.
class NamePattern {
 public:
  NamePattern(std::string_view pattern, const Where& where) : pattern_(pattern), where_(where) {
    for (std::string_view rest = pattern; !rest.empty();) {
      const bool has_bracket = rest.find('[') != std::string_view::npos;
      NamePiece& piece = pieces_.emplace_back(NamePiece{take_until(rest, "["), {}});
      if (piece.text.find(']') != std::string_view::npos) fail("has a ']' without a '['");
      if (!piece.text.empty() && !is_host_name(piece.text.substr(0, max_name_length)))
        fail("has a blank or another character that no name may hold");
      if (has_bracket && rest.find(']') == std::string_view::npos) fail("has a '[' without a ']'");
      piece.bracket = take_until(rest, "]");
      if (has_bracket && piece.bracket.empty()) fail("has empty brackets");
      measure(piece);
    }
  }

  /// Stops just past the limit, so it cannot overflow.
  std::size_t count() const { return count_; }

  void append_names(std::vector<std::string>& names, const std::string& start = {}, std::size_t index = 0) const {
    if (index == pieces_.size()) return names.push_back(start);
    const NamePiece& piece = pieces_[index];
    if (piece.bracket.empty()) return names.push_back(start + std::string(piece.text));
    for (std::string_view rest = piece.bracket; !rest.empty();) {
      const NumberRange range = take_range(rest);
      for (std::uint64_t step = 0; step <= range.last - range.first; ++step)
        append_names(names, fmt::format("{}{}{:0{}}", start, piece.text, range.first + step, range.width), index + 1);
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { where_.fail(fmt::format("{} {}", quote(pattern_), cause)); }

  NumberRange take_range(std::string_view& bracket) const {
    const std::string_view range = take_until(bracket, ",");
    const std::size_t dash = range.find('-');
    const std::string_view low = trim(range.substr(0, dash));
    const auto first = parse_number(low);
    const auto last = dash == std::string_view::npos ? first : parse_number(trim(range.substr(dash + 1)));
    if (!first || !last) fail(fmt::format("has {} where a number or a range belongs", quote(range)));
    if (*first > *last) fail(fmt::format("has the range {}, which runs backwards", quote(range)));
    return {*first, *last, low.size()};
  }

  void measure(const NamePiece& piece) {
    constexpr std::uint64_t too_many = max_names_in_file + 1;
    std::uint64_t numbers = piece.bracket.empty() ? 1 : 0;
    std::size_t digits = 0;
    for (std::string_view rest = piece.bracket; !rest.empty();) {
      const NumberRange range = take_range(rest);
      numbers = std::min(too_many, numbers + 1 + std::min(too_many, range.last - range.first));
      digits = std::max({digits, range.width, fmt::formatted_size("{}", range.last)});
    }
    count_ = std::min(too_many, count_ * numbers);
    length_ += piece.text.size() + digits;
    if (length_ > max_name_length) fail(fmt::format("makes a name longer than {} characters", max_name_length));
  }

  std::string_view pattern_;
  Where where_;
  std::vector<NamePiece> pieces_;
  std::size_t count_ = 1;
  std::size_t length_ = 0;
};

/// Entries are separated by commas outside brackets.
std::string_view take_pattern(std::string_view& list) {
  bool in_bracket = false;
  std::size_t length = 0;
  for (const char c : list) {
    if (c == '[' || c == ']') in_bracket = c == '[';
    if (!in_bracket && c == ',') break;
    ++length;
  }
  const std::string_view pattern = trim(list.substr(0, length));
  list.remove_prefix(std::min(list.size(), length + 1));
  return pattern;
}

}  // namespace

std::vector<std::string> HostlistExpander::expand(std::string_view list, const Where& where) {
  if (is_host_name(list) && names_left_ > 0) {  // every row of a large host map
    --names_left_;
    return {std::string(list)};
  }
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view pattern = take_pattern(rest);
    const std::size_t count = pattern.empty() ? 0 : NamePattern(pattern, where).count();
    if (count > names_left_)
      where.fail(fmt::format("{} takes the file past the limit of {} names", quote(pattern), max_names_in_file));
    names_left_ -= count;
  }
  std::vector<std::string> names;
  while (!list.empty())
    if (const std::string_view pattern = take_pattern(list); !pattern.empty())
      NamePattern(pattern, where).append_names(names);
  return names;
}

std::string compress_numbers(std::span<const int> numbers, std::size_t width) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{}{:0{}}", first > 0 ? "," : "", numbers[first], width);
    if (last > first) text += fmt::format("-{:0{}}", numbers[last], width);
  }
  return text;
}

std::string compress_hostlist(std::span<const std::string> names) {
  struct Numbered {
    std::string_view digits;
    int number;
  };
  std::map<std::pair<std::string_view, std::string_view>, std::vector<Numbered>> families;  // by prefix and suffix
  for (const std::string_view name : names) {
    constexpr std::size_t most_digits = 9;
    const std::size_t end = name.find_last_of(decimal_digits) + 1;  // npos + 1 is 0
    const std::size_t start =
        std::max(name.substr(0, end).find_last_not_of(decimal_digits) + 1, end - std::min(end, most_digits));
    const std::string_view digits = name.substr(start, end - start);
    if (digits.empty())
      families[{name, {}}].push_back({});
    else
      families[{name.substr(0, start), name.substr(end)}].push_back({digits, static_cast<int>(*parse_number(digits))});
  }

  std::string list;
  for (auto& [around, members] : families) {
    std::ranges::sort(members, {},
                      [](const Numbered& member) { return std::pair(member.digits.size(), member.number); });
    for (auto member = members.begin(); member != members.end();) {
      // A longer number joins the run unless it is padded, as 10 joins 9 but 010 does not.
      const std::size_t width = member->digits.size();
      const auto fits = [&](const Numbered& next) {
        return width > 0 && (next.digits.size() == width || next.digits.front() != '0');
      };
      std::vector<int> numbers{member->number};
      while (++member != members.end() && fits(*member)) numbers.push_back(member->number);
      std::string middle = width > 0 ? compress_numbers(numbers, width) : "";
      if (numbers.size() > 1) middle = fmt::format("[{}]", middle);
      list += fmt::format("{}{}{}{}", list.empty() ? "" : ",", around.first, middle, around.second);
    }
  }
  return list;
}

}  // namespace topocoll
