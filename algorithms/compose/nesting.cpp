#include "algorithms/compose/nesting.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// Two runs that face each other seldom line up, so only this part of the smaller one has partners in the other.
constexpr double usual_overlap = 0.7;

bool follows(Levels levels, Level level) {
  switch (levels) {
    case Levels::all: return true;
    case Levels::group: return level == Level::node || level == Level::group;
    case Levels::node: return level == Level::node;
    default: return false;
  }
}

}  // namespace

Split::Split(Level level, Domains domains, Run units, int parts, int position)
    : level_(level), domains_(domains), units_(units), parts_(parts), mine_(part_at(position)) {}

int Split::part_at(int position) const {
  const long unit = domains_.index_at(position) - units_.first;
  return static_cast<int>(((unit + 1) * parts_ - 1) / size_of(units_));
}

std::vector<Split> even_splits(Level level, Domains domains, Run units, int widest, int radix, int position) {
  std::vector<Split> splits;
  for (int depth = rounds_for(widest, radix); depth > 0; --depth) {
    const Split& split = splits.emplace_back(level, domains, units, parts_for(size_of(units), depth, radix), position);
    units = split.units_of(split.mine());
  }
  return splits;
}

Nesting::Nesting(const Scenario& scenario)
    : lineup_(scenario.call.commutative && scenario.parameters.levels != Levels::blind ? scenario.placement.by_place()
                                                                                       : scenario.placement.by_rank()),
      by_place_(scenario.placement.by_place()),
      parameters_(scenario.parameters) {
  std::size_t last = 0;
  layers_[last] = lineup_.tier(Level::machine);
  for (auto index = level_count - 1; index-- > 0;) {
    if (!follows(parameters_.levels, static_cast<Level>(index))) continue;
    if (const Tier* tier = lineup_.tier(static_cast<Level>(index)); tier != layers_[last]) layers_[++last] = tier;
  }
}

Team Nesting::team(int rank) const {
  return {size(), position_of(rank), [ranks = lineup_.hierarchy().ranks()](int position) { return ranks[position]; }};
}

int Nesting::radix_at(Level level, int width) const {
  const int radix = level <= Level::node && parameters_.node_radix != 0 ? parameters_.node_radix : parameters_.radix;
  return radix == 0 ? width : radix;
}

int Nesting::width_of(int layer) const {
  const Census& census = lineup_.census(layers_[layer]->level);
  const Tier* inner = layers_[layer + 1];
  return inner ? census.widest[static_cast<std::size_t>(inner->level)] : census.largest;
}

std::vector<Split> Nesting::splits(int position) const {
  std::vector<Split> splits;
  for (int layer = 0; layers_[layer]; ++layer) {
    const Level level = layers_[layer]->level;
    const Domains inner(layers_[layer + 1]);
    const Run units = inner.touching(Domains(layers_[layer]).holding(position));
    const auto more = even_splits(level, inner, units, width_of(layer), radix_at(level, width_of(layer)), position);
    splits.insert(splits.end(), more.begin(), more.end());
  }
  return splits;
}

std::vector<Stage> Nesting::stages() const {
  std::vector<Stage> stages;
  stages.reserve(rounds_for(size(), 2) + level_count);
  int ranks = size();
  for (int layer = 0; layers_[layer]; ++layer) {
    const Level level = layers_[layer]->level;
    const Census inner = layers_[layer + 1] ? lineup_.census(layers_[layer + 1]->level) : Census{};
    int units = width_of(layer);
    const int radix = radix_at(level, units);
    for (int depth = rounds_for(units, radix); depth > 0; --depth) {
      const int parts = parts_for(units, depth, radix);
      const int smallest = inner.smallest + std::max(0, units / parts - 1) * (ranks / units);
      const int whole = units;
      units = divided_up(units, parts);
      const int mean_part = static_cast<int>((long{ranks} * units + whole - 1) / whole);
      const int part = depth == 1 ? inner.largest : std::max(inner.largest, mean_part);
      stages.push_back({level_within(ranks, level), parts, ranks, part, smallest});
      ranks = part;
    }
  }
  return stages;
}

Stage Nesting::stage(int size, int parts) const {
  return {level_within(size, Level::machine), parts, size, divided_up(size, parts), std::max(1, size / parts)};
}

/// Runs of `size` positions stay inside a level that is not followed only if they happen to tile its domains.
Level Nesting::level_within(int size, Level ceiling) const {
  for (const Tier& tier : lineup_.hierarchy().tiers()) {
    if (tier.level >= ceiling) break;
    const Census& census = lineup_.census(tier.level);
    if (census.domains == 1 || (census.smallest == census.largest && census.largest % size == 0)) return tier.level;
  }
  return ceiling;
}

/// `leaving` counts the messages out of a run of so many positions, and `between` those from it into a smaller one.
template <class Leaving, class Between>
void Nesting::load_links(Volley& volley, Leaving leaving, Between between) const {
  for (const Level level : {Level::node, Level::network_switch, Level::group}) {
    if (volley.level <= level) return;
    const Census& runs = lineup_.census(level);
    const Census& domains = by_place_.census(level);
    if (domains.domains == 1) return;
    // In rank order, one domain may be many runs.
    const double runs_per_domain = static_cast<double>(domains.largest) / runs.largest;
    volley.shared[static_cast<std::size_t>(level) + 1] = runs_per_domain * leaving(runs.largest);
    if (level == Level::node) continue;
    volley.shared[level == Level::group ? group_pair : switch_pair] =
        runs_per_domain * between(runs.largest, runs.second);
    // All that a switch sends to one other group may take one link to that group's gateway.
    if (level == Level::group)
      volley.shared[switch_pair] =
          std::max(volley.shared[switch_pair], between(runs.second, lineup_.census(Level::network_switch).largest));
  }
}

Volley Nesting::exchange(const Stage& stage, double bytes) const {
  const double partners = stage.parts - 1;
  Volley volley{.level = stage.level, .bytes = bytes, .sends = partners, .arrivals = partners};
  if (stage.level <= Level::node)
    volley.shared[static_cast<std::size_t>(stage.level)] = partners * by_place_.census(stage.level).largest;
  const auto inside = [&](int run) { return run <= stage.part ? run : std::min<double>(run, stage.size / 2.0); };
  load_links(
      volley,
      [&](int run) { return inside(run) * (run <= stage.part ? partners : (stage.size - inside(run)) / stage.part); },
      [&](int run, int other) {
        const double smaller = std::min<double>(std::min(run, other), stage.size / 2.0);
        return smaller *
               std::max(usual_overlap, std::min<double>(std::max(run, other), stage.size - smaller) / stage.part);
      });
  return volley;
}

Volley Nesting::fan_out(const Stage& stage, double bytes) const {
  const double partners = stage.parts - 1;
  Volley volley{.level = stage.level, .bytes = bytes, .sends = partners};
  if (stage.level <= Level::node)
    volley.shared[static_cast<std::size_t>(stage.level)] =
        partners * by_place_.census(stage.level).largest / stage.size;
  const auto parts_inside = [&](int run) {
    return std::max(1.0, std::min<double>(run, stage.size / 2.0) / stage.part);
  };
  load_links(
      volley, [&](int run) { return stage.parts - parts_inside(run); },
      [&](int run, int other) { return parts_inside(std::max(run, other)); });
  return volley;
}

Volley Nesting::shift(int distance, double bytes, int messages) const {
  const double partners = messages;
  Volley volley{.level = level_within(size(), Level::machine), .bytes = bytes, .sends = partners, .arrivals = partners};
  if (volley.level <= Level::node) volley.shared[static_cast<std::size_t>(volley.level)] = partners * size();
  // Over a run of r positions, the j-th message leaves it min(r, j distance) times.
  const auto leaving = [&](int run) {
    const double near = std::min(messages, run / distance);
    return std::min(distance * near * (near + 1) / 2 + (partners - near) * run, 1.0 * run * (size() - run));
  };
  load_links(volley, leaving, [&](int run, int other) {
    return std::min(leaving(std::min(run, other)),
                    std::min(run, other) * std::max(usual_overlap, 1.0 * std::max(run, other) / distance));
  });
  return volley;
}

}  // namespace topocoll
