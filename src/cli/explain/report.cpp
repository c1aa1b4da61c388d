#include <bit>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/explain/explanation.hpp"
#include "selection/choice_cache.hpp"
#include "selection/config/keys.hpp"
#include "topology/byte_size.hpp"
#include "topology/views/view.hpp"

namespace topocoll::cli {
namespace {

std::string microseconds(double seconds) { return fmt::format("{:.2f}", seconds * 1e6); }

/// Those on which some candidate spends time, nearest first.
std::vector<std::size_t> levels_in_use(const Explanation& explanation) {
  std::vector<std::size_t> levels;
  for (std::size_t level = 0; level < level_count; ++level)
    if (std::ranges::any_of(explanation.candidates, [&](const auto& one) { return one.cost.by_level[level] > 0; }))
      levels.push_back(level);
  return levels;
}

std::string candidate_table(const Explanation& explanation) {
  const std::vector<std::size_t> levels = levels_in_use(explanation);
  const auto line = [&](bool chosen, const std::string& total, const auto& of_level, const auto&... rest) {
    std::string text = fmt::format("{} {:>10}", chosen ? '*' : ' ', total);
    for (const std::size_t level : levels) text += fmt::format(" {:>9}", of_level(level));
    return text + fmt::format(" {:>7} {:>9} {:>12}  {}\n", rest...);
  };
  std::string text = line(
      false, "total", [](std::size_t level) { return level_tables[level]; }, "rounds", "messages", "global links",
      "algorithm");
  for (const Explanation::Candidate& candidate : explanation.candidates) {
    const auto& footprint = candidate.footprint;
    text += line(
        candidate.chosen, microseconds(candidate.cost.seconds()),
        [&](std::size_t level) { return microseconds(candidate.cost.by_level[level]); },
        footprint ? std::to_string(footprint->rounds) : "-", footprint ? std::to_string(footprint->messages) : "-",
        footprint ? about_bytes(footprint->global_bytes) : "-", describe_candidate(candidate));
  }
  return text;
}

std::string choice_in_words(const Explanation& explanation) {
  const auto chosen = std::ranges::find(explanation.candidates, true, &Explanation::Candidate::chosen);
  std::string text = "Chosen: native";
  if (chosen != explanation.candidates.end()) {
    const bool is_cheapest = chosen->cost.seconds() <= explanation.candidates.front().cost.seconds();
    std::string reason = is_cheapest ? "the cheapest" : "as forced";
    if (!is_cheapest && !explanation.is_as_asked)
      reason = fmt::format("the cheapest at {}, the top of this size class",
                           format_byte_size(top_of_size_class(explanation.call)));
    text = fmt::format("Chosen: {}, {}", describe_candidate(*chosen), reason);
    if (const Rule* rule = explanation.choice.rule; rule && explanation.choice.note.empty())
      text += fmt::format(" (the rule at {})", rule->origin);
  }
  return text + (explanation.choice.note.empty() ? "" : " (" + explanation.choice.note + ")") + ".\n";
}

}  // namespace

std::string describe_call(const Explanation& explanation) {
  const Lineup& lineup = explanation.placement.by_place();
  const Call& call = explanation.call;
  return fmt::format("{}{} on {}, {} and {}", name_of(call.collective),
                     call.collective == Collective::barrier ? "" : " of " + format_byte_size(call.bytes),
                     counted(explanation.places.size(), "rank"), counted(lineup.census(Level::node).domains, "node"),
                     counted(lineup.census(Level::group).domains, "group"));
}

std::string describe_candidate(const Ranking::Priced& candidate) {
  const std::string parameters = to_string(candidate.parameters);
  return fmt::format("{}{}{}", candidate.algorithm->name, parameters.empty() ? "" : ":", parameters);
}

std::string about_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const int unit = static_cast<int>(std::bit_width(bytes | 1) - 1) / 10;
  const double amount = std::ldexp(static_cast<double>(bytes), -10 * unit);
  return fmt::format("{:.{}f} {}", amount, unit == 0 || amount >= 100 ? 0 : 1, units[unit]);
}

std::string explanation_as_text(const Explanation& explanation) {
  std::string text =
      fmt::format("{}\nPredicted microseconds, in all and by the level that messages cross:\n\n{}\n{}",
                  describe_call(explanation), candidate_table(explanation), choice_in_words(explanation));
  if (!has_common_size(explanation.call.collective))
    text += "Ranks know no common size in this collective, so the times are for a nominal short block.\n";
  if (explanation.lower_bound > 0) text += fmt::format("Lower bound: {} µs.\n", microseconds(explanation.lower_bound));
  if (explanation.hardware_assisted)
    text += fmt::format("With replication in the switches: {} µs.\n", microseconds(*explanation.hardware_assisted));
  for (const auto& [algorithm, reason] : explanation.rejected)
    text += fmt::format("Rejected: {} {}.\n", algorithm->name, reason);
  return text;
}

std::string explanation_as_json(const Explanation& explanation) {
  using Json = nlohmann::ordered_json;
  Json candidates = Json::array();
  for (const Explanation::Candidate& candidate : explanation.candidates) {
    Json by_level = Json::object();
    for (const std::size_t level : levels_in_use(explanation))
      by_level[std::string(level_tables[level])] = candidate.cost.by_level[level];
    const auto& footprint = candidate.footprint;
    candidates.push_back({{"algorithm", candidate.algorithm->name},
                          {"parameters", to_string(candidate.parameters)},
                          {"chosen", candidate.chosen},
                          {"seconds", candidate.cost.seconds()},
                          {"seconds_by_level", by_level},
                          {"rounds", footprint ? Json(footprint->rounds) : Json()},
                          {"messages", footprint ? Json(footprint->messages) : Json()},
                          {"global_bytes", footprint ? Json(footprint->global_bytes) : Json()}});
  }
  Json rejected = Json::array();
  for (const auto& [algorithm, reason] : explanation.rejected)
    rejected.push_back({{"algorithm", algorithm->name}, {"reason", reason}});

  const Lineup& lineup = explanation.placement.by_place();
  const Choice& choice = explanation.choice;
  const auto& assisted = explanation.hardware_assisted;
  const Json document{{"format", 1},
                      {"collective", name_of(explanation.call.collective)},
                      {"bytes", explanation.call.bytes},
                      {"ranks", explanation.places.size()},
                      {"nodes", lineup.census(Level::node).domains},
                      {"groups", lineup.census(Level::group).domains},
                      {"algorithm", choice.algorithm ? choice.algorithm->name : "native"},
                      {"parameters", to_string(choice.parameters)},
                      {"note", choice.note},
                      {"lower_bound_seconds", explanation.lower_bound},
                      {"hardware_assisted_seconds", assisted ? Json(*assisted) : Json()},
                      {"candidates", candidates},
                      {"rejected", rejected}};
  return document.dump(2) + "\n";
}

}  // namespace topocoll::cli
