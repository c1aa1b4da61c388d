#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "algorithms/catalogue.hpp"
#include "selection/selector.hpp"
#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

/// Splits NAME=VALUE.
std::pair<std::string, std::string_view> assignment(std::string_view text, std::string_view example) {
  if (text.find('=') == std::string_view::npos)
    throw InputError(fmt::format("'{}' has no '='; write it like {}", text, example));
  std::string name = folded(take_until(text, "="));
  return {std::move(name), text};
}

std::string no_such_algorithm(Collective collective, std::string_view name) {
  std::vector<std::string_view> names{"native"};
  for (const Algorithm& algorithm : algorithms_for(collective)) names.push_back(algorithm.name);
  std::string message = unknown_name(fmt::format("{} algorithm", name_of(collective)), name, names);
  std::vector<std::string_view> served;
  for (const std::string_view other : collective_names)
    if (find_algorithm(parse_collective(other), name)) served.push_back(other);
  if (!served.empty()) message += fmt::format(" There is a {} only for {}.", name, fmt::join(served, ", "));
  return message;
}

}  // namespace

Collective parse_collective(std::string_view text) {
  const std::string name = folded(text);
  const auto found = std::ranges::find(collective_names, name);
  if (found == collective_names.end()) throw InputError(unknown_name("collective", name, collective_names));
  return static_cast<Collective>(found - collective_names.begin());
}

Request parse_request(Collective collective, std::string_view text) {
  const std::string name = folded(take_until(text, ":"));
  Request request{find_algorithm(collective, name)};
  if (!request.algorithm && name != "native") throw InputError(no_such_algorithm(collective, name));
  const auto accepted = request.algorithm ? std::span(request.algorithm->parameters) : std::span<const Parameter>();
  while (!text.empty()) {
    const std::string setting = folded(take_until(text, ":"));
    if (setting.empty()) continue;
    const auto [parameter, value] = assignment(setting, "radix=4");
    set_parameter(request.parameters, parameter, value, accepted);
  }
  return request;
}

void force_algorithms(Policy& policy, std::string_view text) {
  decltype(policy.forced) named;
  while (!text.empty()) {
    const std::string item = folded(take_until(text, ","));
    if (item.empty()) continue;
    const auto [name, request] = assignment(item, "bcast=binomial:radix=4,allreduce=native");
    const Collective collective = parse_collective(name);
    std::optional<Request>& slot = named[static_cast<std::size_t>(collective)];
    if (slot) throw InputError(fmt::format("{} is given twice", name));
    slot = parse_request(collective, request);
  }
  for (std::size_t index = 0; index < named.size(); ++index)
    if (named[index]) policy.forced[index] = named[index];
}

}  // namespace topocoll
