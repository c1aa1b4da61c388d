#include "runtime/rank_list.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

std::string format_rank_list(std::span<const int> ranks) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    const int step = first + 1 < ranks.size() ? ranks[first + 1] - ranks[first] : 0;
    while (last + 1 < ranks.size() && ranks[last + 1] - ranks[last] == step) ++last;
    if (last == first + 1) last = first;
    text += fmt::format("{}{}", first > 0 ? "," : "", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
    if (last > first && std::abs(step) > 1) text += fmt::format(":{}", std::abs(step));
  }
  return text;
}

std::vector<int> parse_rank_list(std::string_view text, int job_size) {
  const auto number = [&](std::string_view digits) {
    const std::optional<std::uint64_t> value = parse_number(trim(digits));
    if (!value || *value >= static_cast<std::uint64_t>(job_size))
      throw InputError(fmt::format("{} is no number from 0 to {}", quote(digits), job_size - 1));
    return static_cast<int>(*value);
  };
  std::vector<int> ranks;
  while (!text.empty() && std::ssize(ranks) <= job_size) {
    std::string_view run = take_until(text, ",");
    const int first = number(take_until(run, "-"));
    const int last = run.empty() ? first : number(take_until(run, ":"));
    const int step = run.empty() ? 1 : number(run);
    if (step == 0) throw InputError("a run of ranks cannot have a step of 0");
    for (int offset = 0; offset <= std::abs(last - first); offset += step)
      ranks.push_back(last < first ? first - offset : first + offset);
  }
  std::vector<int> sorted = ranks;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    throw InputError(fmt::format("rank {} is listed twice", *twice));
  if (ranks.empty()) throw InputError("the list of ranks is empty");
  return ranks;
}

}  // namespace topocoll
