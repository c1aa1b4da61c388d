#include "algorithms/candidates.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// One value for each distinct set of tiers, the one that follows most first.
std::vector<int> usual_levels(const Lineup& lineup) {
  const auto divides = [&](Level level) { return lineup.tier(level) && lineup.census(level).domains > 1; };
  const bool nodes = divides(Level::node);
  const bool groups = divides(Level::group) && lineup.tier(Level::group) != lineup.tier(Level::node);
  std::vector<int> values;
  if (std::ssize(lineup.hierarchy().tiers()) > 1 + nodes + groups) values.push_back(static_cast<int>(Levels::all));
  if (groups) values.push_back(static_cast<int>(Levels::group));
  if (nodes) values.push_back(static_cast<int>(Levels::node));
  values.push_back(static_cast<int>(Levels::flat));
  return values;
}

std::vector<int> usual_radices(int ranks) {
  std::vector<int> values;
  for (const int radix : {2, 3, 4, 5, 6, 8, 12, 16, 32}) {
    values.push_back(radix);
    if (radix >= ranks) break;
  }
  return values;
}

/// A pipeline needs a third rank to pass segments on to, and the length of a schedule is bounded.
std::vector<int> usual_segments(const Placement& placement, const Call& call) {
  const int ranks = placement.size();
  // Shared memory pipelines each message by itself, so there a segment should fill a cell for every rank.
  const bool one_node = placement.by_place().census(Level::node).domains == 1;
  // But a segment from every rank must fit in the scratch memory of a reduction.
  const std::size_t smallest_segment = one_node ? std::min(ranks * (std::size_t{64} << 10), slab_bytes / ranks) : 4096;
  const std::size_t most = call.bytes / std::max(smallest_segment, call.element);
  std::vector<int> values{1};
  for (const int segments : {2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256})
    if (ranks > 2 && static_cast<std::size_t>(segments) <= most) values.push_back(segments);
  return values;
}

std::vector<int> usual_values(Parameter parameter, const Placement& placement, const Call& call) {
  const Lineup& lineup = call.commutative ? placement.by_place() : placement.by_rank();
  switch (parameter) {
    case Parameter::levels: return usual_levels(lineup);
    case Parameter::radix: return usual_radices(placement.size());
    case Parameter::node_radix: {
      const int local_ranks = lineup.census(Level::node).largest;
      return local_ranks > 2 ? std::vector{0, local_ranks} : std::vector{0};
    }
    case Parameter::segments: return usual_segments(placement, call);
    case Parameter::window: return {0};
    case Parameter::global:
    case Parameter::local: break;
  }
  const int members = parameter == Parameter::global ? lineup.census(Level::group).domains : placement.size();
  if (members <= 2) return {static_cast<int>(Shape::knomial)};
  return {static_cast<int>(Shape::knomial), static_cast<int>(Shape::skewed), static_cast<int>(Shape::chain),
          static_cast<int>(Shape::two_tree)};
}

}  // namespace

UsualValues::UsualValues(const Placement& placement, const Call& call) {
  for (std::size_t index = 0; index < values_.size(); ++index)
    values_[index] = usual_values(static_cast<Parameter>(index), placement, call);
}

std::span<const int> UsualValues::levels_for(const Algorithm& algorithm) const {
  std::span<const int> values = of(Parameter::levels);
  const auto has = [&](Levels levels) { return std::ranges::count(values, static_cast<int>(levels)) > 0; };
  if (algorithm.follows != Following::any_levels && has(Levels::node)) values = values.first(values.size() - 1);
  if (algorithm.follows == Following::nodes_or_groups && has(Levels::all) && has(Levels::group))
    values = values.subspan(1);
  return values;
}

int UsualValues::first_guess(Parameter parameter) const {
  const std::span<const int> values = of(parameter);
  return parameter == Parameter::radix || parameter == Parameter::segments ? values[values.size() / 2] : values.front();
}

std::vector<Parameters> candidates(const Algorithm& algorithm, const Placement& placement, const Call& call,
                                   const Parameters& fixed) {
  const UsualValues usual(placement, call);
  std::vector<Parameters> all{fixed};
  for (const Parameter parameter : algorithm.parameters) {
    if (fixed.get(parameter) != 0) continue;
    std::vector<Parameters> extended;
    for (const int value : usual.of(parameter))
      for (const Parameters& partial : all) extended.emplace_back(partial).set(parameter, value);
    all = std::move(extended);
  }
  const auto refused = [&](const Parameters& parameters) { return !algorithm.admits({placement, call, parameters}); };
  if (algorithm.admits && !std::ranges::all_of(all, refused)) std::erase_if(all, refused);
  return all;
}

}  // namespace topocoll
