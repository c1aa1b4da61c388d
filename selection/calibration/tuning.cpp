#include "selection/calibration/tuning.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "selection/config/rewrite.hpp"
#include "selection/config/values.hpp"
#include "topology/byte_size.hpp"

namespace topocoll {
namespace {

/// What the model prices at so many times its pick is not worth the time that it takes to run.
constexpr double hopeless = 8;

/// Half and twice each number, and each choice of levels with the other parameters left open.
std::vector<Parameters> neighbours_of(const Parameters& centre) {
  std::vector<Parameters> neighbours;
  for (const Parameter parameter : {Parameter::radix, Parameter::segments}) {
    const int value = centre.get(parameter);
    for (const int other : {value / 2, value * 2})
      if (other >= (parameter == Parameter::radix ? 2 : 1)) neighbours.emplace_back(centre).set(parameter, other);
  }
  if (centre.levels != Levels::unset)
    for (const Levels levels : {Levels::flat, Levels::node, Levels::group}) neighbours.push_back({.levels = levels});
  return neighbours;
}

std::string collective_line(Collective collective) { return fmt::format("collective = \"{}\"\n", name_of(collective)); }

std::string spread_lines(const Spread& spread) {
  return fmt::format("ranks = {}\nnodes = {}\nranks_per_node = {}\ngroups = {}\n", spread.ranks, spread.nodes,
                     spread.ranks_per_node, spread.groups);
}

Interval sizes_around(std::span<const Heat> heats, std::size_t index) {
  const Heat& heat = heats[index];
  const auto half_way_to = [&](const Heat& other) {
    return static_cast<std::size_t>(std::sqrt(static_cast<double>(heat.bytes) * static_cast<double>(other.bytes)));
  };
  const bool is_first = index == 0 || heats[index - 1].collective != heat.collective;
  const bool is_last = index + 1 == heats.size() || heats[index + 1].collective != heat.collective;
  return {is_first ? heat.bytes / 2 : half_way_to(heats[index - 1]) + 1,
          is_last ? heat.bytes * 2 : half_way_to(heats[index + 1])};
}

}  // namespace

double Contender::typical() const {
  std::vector<double> sorted = measured;
  std::ranges::sort(sorted);
  return sorted[sorted.size() / 2];
}

std::vector<Contender> contenders_for(const Policy& policy, const Placement& placement, const Call& call,
                                      Breadth breadth) {
  std::vector<Contender> contenders;
  const auto enter = [&](const std::optional<Request>& request) {
    const Choice choice = choose_as_asked(policy, placement, call, request);
    const Algorithm* const algorithm = choice.algorithm;
    const Request granted{algorithm, choice.parameters};
    if (std::ranges::count(contenders, granted, &Contender::request) > 0) return;
    if (request && algorithm && algorithm->admits && !algorithm->admits({placement, call, choice.parameters})) return;
    const double predicted =
        algorithm ? predict(policy.model, *algorithm, choice.parameters, placement, call).seconds() : 0;
    if (contenders.empty() || predicted <= hopeless * contenders.front().predicted)
      contenders.push_back({granted, predicted});
  };
  enter(std::nullopt);
  const Ranking ranking = rank_candidates(policy, placement, call);
  for (int place = 0; place < breadth.algorithms && place < std::ssize(ranking.ranked); ++place) {
    const Ranking::Priced& priced = ranking.ranked[place];
    enter(Request{priced.algorithm, priced.parameters});
    if (place < breadth.varied)
      for (const Parameters& parameters : neighbours_of(priced.parameters))
        enter(Request{priced.algorithm, parameters});
  }
  if (breadth.native) enter(Request{});
  return contenders;
}

const Contender* Heat::upset(double margin) const {
  const auto wins_round = [&](double rival, double picked) { return rival * (1 + margin) < picked; };
  const Contender* best = nullptr;
  for (const Contender& rival : contenders)
    if (std::ranges::equal(rival.measured, pick().measured, wins_round) && (!best || rival.typical() < best->typical()))
      best = &rival;
  return best;
}

std::string tuned_rules(std::span<const Heat> heats, const Spread& spread, double margin) {
  std::string text;
  for (std::size_t index = 0; index < heats.size(); ++index) {
    const Heat& heat = heats[index];
    const Contender* const winner = heat.upset(margin);
    if (!winner) continue;
    const Interval sizes = sizes_around(heats, index);
    text += fmt::format(
        "[[tuned_rule]]\n{0}At {1} this took {2}, and the model's pick, {3}, took {4}.\n"
        "{0}topocoll tune replaces this table. To keep it, rename it to [[rule]].\n",
        generated_comment, format_byte_size(heat.bytes), format_quantity(Quantity::time, winner->typical()),
        to_string(heat.pick().request), format_quantity(Quantity::time, heat.pick().typical()));
    text += collective_line(heat.collective);
    if (heat.bytes > 0)
      text += fmt::format("size = \"{}..{}\"\n", format_byte_size(sizes.least), format_byte_size(sizes.most));
    text += fmt::format("{}algorithm = \"{}\"\n\n", spread_lines(spread), to_string(winner->request));
  }
  return text;
}

std::string with_tuned_rules(const TextFile& file, std::span<const Heat> heats, const Spread& spread, double margin) {
  const auto is_outdated = [&](std::string_view table) {
    const auto has = [&](const std::string& lines) { return table.find("\n" + lines) != std::string_view::npos; };
    return table.starts_with("[[tuned_rule]]") && has(spread_lines(spread)) &&
           std::ranges::any_of(heats, [&](const Heat& heat) { return has(collective_line(heat.collective)); });
  };
  return with_tables_replaced(file, is_outdated, tuned_rules(heats, spread, margin));
}

}  // namespace topocoll
