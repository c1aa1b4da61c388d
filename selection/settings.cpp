#include "selection/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

bool parse_switch(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>({"0", "1", "no", "yes", "false", "true", "off", "on"});
  const auto word = std::ranges::find(words, folded(text));
  if (word == words.end()) throw InputError(unknown_name("value", text, words));
  return (word - words.begin()) % 2 == 1;
}

double parse_seconds(std::string_view text) {
  const std::string plain = folded(text);
  double seconds = 0;
  const auto [rest, error] = std::from_chars(plain.data(), plain.data() + plain.size(), seconds);
  if (error != std::errc{} || *rest != '\0' || !std::isfinite(seconds) || seconds < 0)
    throw InputError(fmt::format("'{}' is not a number of seconds", text));
  return seconds;
}

struct Variable {
  const char* name;
  void (*apply)(Settings&, std::string_view);
};

constexpr auto variables = std::to_array<Variable>({
    {"TOPOCOLL_DISABLE", [](Settings& s, std::string_view text) { s.disable = parse_switch(text); }},
    {"TOPOCOLL_TOPOLOGY", [](Settings& s, std::string_view text) { s.discovery.file = text; }},
    {"TOPOCOLL_TOPOLOGY_SOURCE", [](Settings& s, std::string_view text) { s.discovery.source = text; }},
    {"TOPOCOLL_TOPOLOGY_GROUP", [](Settings& s, std::string_view text) { s.discovery.group_level = text; }},
    {"TOPOCOLL_PRETEND_HOSTS", [](Settings& s, std::string_view text) { s.discovery.pretend_hosts = text; }},
    {"TOPOCOLL_ALGORITHM", [](Settings& s, std::string_view text) { force_algorithms(s.policy, text); }},
    {"TOPOCOLL_REPRODUCIBLE", [](Settings& s, std::string_view text) { s.policy.reproducible = parse_switch(text); }},
    {"TOPOCOLL_REPORT", [](Settings& s, std::string_view text) { s.report = text; }},
    {"TOPOCOLL_GPU_MEMORY",
     [](Settings& s,
        std::string_view
            text) { s.gpu_memory = folded(text) == "auto" ? std::nullopt : std::optional(parse_switch(text)); }},
    {"TOPOCOLL_SHARED_MEMORY", [](Settings& s, std::string_view text) { s.shared_memory = parse_switch(text); }},
    {"TOPOCOLL_CHECK", [](Settings& s, std::string_view text) { s.check = parse_switch(text); }},
    {"TOPOCOLL_WATCHDOG", [](Settings& s, std::string_view text) { s.watchdog_seconds = parse_seconds(text); }},
});

}  // namespace

std::string read_settings_sources() {
  std::string values;
  for (const Variable& variable : variables) {
    if (const char* const value = std::getenv(variable.name)) values += value;
    values += '\0';
  }
  return values;
}

Settings parse_settings(std::string_view sources) {
  Settings settings;
  for (const Variable& variable : variables) {
    const std::string_view value = sources.substr(0, sources.find('\0'));
    sources.remove_prefix(value.size() + 1);
    try {
      if (!value.empty()) variable.apply(settings, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", variable.name, error.what()));
    }
  }
  return settings;
}

}  // namespace topocoll
