#include "selection/calibration/tables.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "selection/config/keys.hpp"
#include "selection/config/rewrite.hpp"

namespace topocoll {
namespace {

constexpr std::array<std::string_view, level_count> level_meanings{
    "that share a cache",       "in one NUMA node",           "in one package", "in one node",
    "on two nodes of a switch", "on two switches of a group", "in two groups"};

std::string header_of(std::string_view table) { return fmt::format("[calibration.{}]", table); }

std::string remark(std::string_view text) { return fmt::format("{}{}\n", generated_comment, text); }

std::string advice(std::string_view table) {
  return remark(fmt::format("topocoll calibrate replaces this table. Your own figures go in [model.{}].", table));
}

template <class Owner>
std::string assignment_of(const Figure<Owner>& figure, const Owner& owner, std::string_view comment = {}) {
  const std::string line =
      fmt::format("{} = \"{}\"", figure.key, format_quantity(figure.quantity, owner.*figure.member));
  return comment.empty() ? line + "\n" : fmt::format("{:<37} {}", line, remark(comment));
}

std::string resource_comment(std::string_view resource, bool saturated) {
  return fmt::format("{}{}", resource, saturated ? "" : "; an estimate, since no limit of its own showed");
}

std::string level_table(const Calibration& calibration, std::size_t level, std::string_view occasion) {
  constexpr std::array<std::string_view, level_count> resources{
      "the cache", "its memory", "its memory", "its memory", "a node's NICs", "a switch's uplinks", "a group's links"};
  const LevelModel& link = calibration.model.levels[level];
  const auto basis = static_cast<std::size_t>(*calibration.basis[level]);
  const std::string source = basis == level
                                 ? fmt::format("Measured {}", occasion)
                                 : fmt::format("The job had none, so this follows {}", header_of(level_tables[basis]));
  std::string text = header_of(level_tables[level]) + "\n" +
                     remark(fmt::format("Ranks {}. {}.", level_meanings[level], source)) + advice(level_tables[level]);
  for (const Figure<LevelModel>& figure : level_figures) {
    if (figure.member == &LevelModel::eager_limit && link.rendezvous == 0) continue;
    const bool is_shared = figure.member == &LevelModel::shared_bandwidth;
    text +=
        assignment_of(figure, link, is_shared ? resource_comment(resources[level], calibration.saturated[level]) : "");
  }
  for (const Figure<Model>& figure : pair_figures_of(static_cast<Level>(level)))
    text += assignment_of(figure, calibration.model,
                          resource_comment(fmt::format("from one {} to one other", level_tables[level - 1]),
                                           calibration.saturated[pair_at(static_cast<Level>(level))]));
  return text + "\n";
}

std::string core_table(const Calibration& calibration, std::string_view occasion) {
  const std::string source = calibration.has_core ? fmt::format("Measured {}", occasion) : "The built-in figures";
  std::string text = header_of("core") + "\n" + remark(fmt::format("Work within a rank. {}.", source)) + advice("core");
  for (const Figure<Model>& figure : core_figures) text += assignment_of(figure, calibration.model);
  return text + "\n";
}

}  // namespace

std::string with_calibration(const TextFile& file, const Calibration& calibration, std::string_view occasion) {
  std::vector<std::string> headers{header_of("core")};
  std::string tables = core_table(calibration, occasion);
  for (std::size_t level = 0; level < level_count; ++level) {
    const std::string header = header_of(level_tables[level]);
    const bool is_measured = calibration.basis[level] == static_cast<Level>(level);
    if (!calibration.basis[level] || (!is_measured && file.text.find("\n" + header) != std::string::npos)) continue;
    headers.push_back(header);
    tables += level_table(calibration, level, occasion);
  }
  const auto is_outdated = [&](std::string_view table) {
    return std::ranges::any_of(headers, [&](const std::string& header) { return trim(table).starts_with(header); });
  };
  return with_tables_replaced(file, is_outdated, tables);
}

}  // namespace topocoll
