#include "algorithms/parameters.hpp"

#include <algorithm>
#include <charconv>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "topology/input_error.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

constexpr auto levels_words = std::to_array<std::string_view>({"blind", "flat", "node", "group", "all"});
constexpr auto shape_words = std::to_array<std::string_view>({"knomial", "skewed", "chain", "two_tree"});
constexpr int largest_parameter = 4096;

template <class Self, class Visitor>
auto visit_field(Self& self, Parameter parameter, Visitor visitor) {
  switch (parameter) {
    case Parameter::levels: return visitor(self.levels);
    case Parameter::radix: return visitor(self.radix);
    case Parameter::node_radix: return visitor(self.node_radix);
    case Parameter::segments: return visitor(self.segments);
    case Parameter::window: return visitor(self.window);
    case Parameter::global: return visitor(self.global);
    case Parameter::local: break;
  }
  return visitor(self.local);
}

/// The words for the values from 1 on; none for a number.
std::span<const std::string_view> words_for(Parameter parameter) {
  if (parameter == Parameter::levels) return levels_words;
  if (parameter == Parameter::global || parameter == Parameter::local) return shape_words;
  return {};
}

int parse_parameter_value(Parameter parameter, const std::string& text) {
  if (const auto words = words_for(parameter); !words.empty()) {
    const auto word = std::ranges::find(words, text);
    if (word == words.end())
      throw InputError(unknown_name(fmt::format("value of {}", name_of(parameter)), text, words));
    return static_cast<int>(word - words.begin()) + 1;
  }
  const int least = parameter == Parameter::radix || parameter == Parameter::node_radix ? 2 : 1;
  int value = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr != end || value < least || value > largest_parameter)
    throw InputError(fmt::format("{} must be a whole number from {} to {}, not '{}'", name_of(parameter), least,
                                 largest_parameter, text));
  return value;
}

}  // namespace

int Parameters::get(Parameter parameter) const {
  return visit_field(*this, parameter, [](auto field) { return static_cast<int>(field); });
}

void Parameters::set(Parameter parameter, int value) {
  visit_field(*this, parameter, [&](auto& field) { field = static_cast<std::decay_t<decltype(field)>>(value); });
}

Parameters Parameters::with(const Parameters& fixed) const {
  Parameters result = *this;
  for (std::size_t index = 0; index < parameter_names.size(); ++index)
    if (const int value = fixed.get(static_cast<Parameter>(index))) result.set(static_cast<Parameter>(index), value);
  return result;
}

std::string to_string(const Parameters& parameters) {
  std::string text;
  for (std::size_t index = 0; index < parameter_names.size(); ++index) {
    const int value = parameters.get(static_cast<Parameter>(index));
    if (value == 0) continue;
    const auto words = words_for(static_cast<Parameter>(index));
    text += fmt::format("{}{}={}", text.empty() ? "" : ":", parameter_names[index],
                        words.empty() ? std::to_string(value) : std::string(words[value - 1]));
  }
  return text;
}

void set_parameter(Parameters& parameters, std::string_view name, std::string_view value,
                   std::span<const Parameter> accepted) {
  const std::string written = folded(name);
  if (accepted.empty()) throw InputError(fmt::format("unknown parameter '{}'; this algorithm has none", written));
  std::vector<std::string_view> names;
  for (const Parameter parameter : accepted) {
    if (name_of(parameter) == written)
      return parameters.set(parameter, parse_parameter_value(parameter, folded(value)));
    names.push_back(name_of(parameter));
  }
  throw InputError(unknown_name("parameter", written, names));
}

}  // namespace topocoll
