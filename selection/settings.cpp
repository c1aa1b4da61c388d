#include "selection/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "selection/config/config_file.hpp"
#include "selection/config/keys.hpp"
#include "topology/input_error.hpp"
#include "topology/packing.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

constexpr std::string_view config_variable = "TOPOCOLL_CONFIG";

std::string value_of_variable(std::string_view name) {
  const char* const value = std::getenv(std::string(name).c_str());
  return value ? value : "";
}

TextFile read_if_named(const std::string& path) { return path.empty() ? TextFile() : TextFile::read(path); }

bool resembles(std::string_view written, std::string_view variable) {
  constexpr std::size_t shortest_stem = std::string_view("TOPOCOLL_ALG").size();
  const std::string name = folded(written);
  const std::string real = folded(variable);
  return edit_distance(name, real) <= 2 || name.starts_with(real) ||
         (name.size() >= shortest_stem && real.starts_with(name));
}

}  // namespace

std::string read_settings_sources(const std::string& site_file) {
  std::string values;
  for (const SettingName& setting : setting_names()) values += value_of_variable(setting.variable) + '\0';
  std::error_code ignored;
  const TextFile site = read_if_named(std::filesystem::exists(site_file, ignored) ? site_file : "");
  const TextFile own = read_if_named(value_of_variable(config_variable));
  return pack(site.path, site.text, own.path, own.text, values);
}

Settings parse_settings(std::string_view sources) {
  TextFile site;
  TextFile own;
  std::string values;
  unpack(sources, site.path, site.text, own.path, own.text, values);

  Settings settings;
  std::string_view rest = values;
  for (const TextFile* file : {&site, &own})
    if (!file->path.empty()) apply_config(settings, *file);
  for (const SettingName& setting : setting_names()) {
    const std::string_view value = take_until(rest, {"\0", 1});
    try {
      if (!value.empty()) setting.apply(settings, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", setting.variable, error.what()));
    }
  }
  return settings;
}

std::vector<std::string> warn_of_misspelt_variables(const char* const* environment) {
  std::vector<std::string_view> variables{config_variable};
  for (const SettingName& setting : setting_names()) variables.push_back(setting.variable);

  std::vector<std::string> warnings;
  for (; environment && *environment; ++environment) {
    std::string_view entry = *environment;
    const std::string_view name = take_until(entry, "=");
    if (std::ranges::count(variables, name) > 0) continue;
    std::string_view meant;
    for (const std::string_view variable : variables)
      if (variable.size() > meant.size() && resembles(name, variable)) meant = variable;
    if (!meant.empty()) warnings.push_back(fmt::format("{} has no effect; did you mean {}?", name, meant));
  }
  return warnings;
}

}  // namespace topocoll
