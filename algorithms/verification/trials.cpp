#include "algorithms/verification/trials.hpp"

#include <random>

#include <fmt/format.h>

#include "algorithms/candidates.hpp"
#include "algorithms/verification/mix.hpp"
#include "algorithms/verification/placements.hpp"

namespace topocoll {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  int below(int end) { return static_cast<int>(random_() % end); }
  bool one_in(int cases) { return below(cases) == 0; }
  unsigned seed() { return random_(); }
  Share share() { return static_cast<Share>(below(3)); }
  template <class Value>
  Value one_of(const std::vector<Value>& values) {
    return values[random_() % values.size()];
  }

 private:
  std::minstd_rand random_;
};

std::vector<Place> draw_places(Dice& dice, int ranks, const Preconditions& needs) {
  std::vector<Place> places = ragged_placement(ranks, dice.seed());
  if (dice.one_in(5)) {
    const int ranks_per_node = 1 + dice.below(4);
    places = regular_placement(ranks, ranks_per_node, 1 + dice.below(8));
  }
  if (needs.one_node)
    for (Place& place : places) place = {place.cache, place.numa, place.package};
  return places;
}

/// In half of the draws, cables between some of the groups.
std::vector<GlobalLink> draw_links(Dice& dice, const std::vector<Place>& places) {
  std::vector<GlobalLink> links;
  for (int draws = dice.one_in(2) ? 0 : 32; draws > 0; --draws) {
    const Place near = dice.one_of(places);
    const Place far = dice.one_of(places);
    const int far_switch = dice.one_in(4) ? GlobalLink::unoccupied : far.network_switch;
    if (near.group != far.group) links.push_back({near.group, near.network_switch, far.group, far_switch});
  }
  return links;
}

/// Counts around the number of ranks leave blocks empty or unequal; the largest bring in segments and scratch reuse.
ProblemShape draw_shape(Dice& dice, const Algorithm& algorithm, int ranks) {
  const int few = 1 + dice.below(2 * ranks);
  const int count = dice.one_of<int>({dice.below(2), 1, few, few, 3 * ranks, 1021, 10007, 600'001});
  return {.collective = algorithm.collective,
          .count = static_cast<std::size_t>(count),
          .element = dice.one_of<std::size_t>({1, 8, 8, 12}),
          .root = has_root(algorithm.collective) ? dice.below(ranks) : 0,
          .commutative = !reduces(algorithm.collective) || algorithm.needs.commutative || dice.one_in(2),
          .in_place = dice.share(),
          .seed = dice.one_in(8) ? 0 : dice.seed()};
}

/// Users may force values that the selector never tries.
int unusual_value(Dice& dice, Parameter parameter, int usual) {
  switch (parameter) {
    case Parameter::levels: return 1 + dice.below(static_cast<int>(Levels::all));
    case Parameter::radix:
    case Parameter::node_radix: return dice.one_of<int>({2, 2, 3, 7, 100});
    case Parameter::segments:
    case Parameter::window: return 1 + dice.below(5);
    default: return usual;
  }
}

Parameters draw_parameters(Dice& dice, const Algorithm& algorithm, const Placement& placement, const Call& call) {
  Parameters parameters = dice.one_of(candidates(algorithm, placement, call));
  for (const Parameter parameter : algorithm.parameters)
    if (dice.one_in(3)) parameters.set(parameter, unusual_value(dice, parameter, parameters.get(parameter)));
  return parameters;
}

std::string describe_trial(const Attempt& attempt, const ProblemShape& shape, unsigned seed) {
  const auto words = [](Share share) { return std::array{"no", "some", "all"}[static_cast<std::size_t>(share)]; };
  const Lineup& lineup = attempt.placement.by_place();
  return fmt::format(
      "{} {} ({}) with --ranks {} --seed {}: {} nodes in {} groups, {} rank order, count {} of {} bytes, root {}, {}"
      "{} ranks in place, {} pairs reducing on arrival",
      name_of(shape.collective), attempt.algorithm.name, to_string(attempt.parameters), attempt.problem.ranks(), seed,
      lineup.census(Level::node).domains, lineup.census(Level::group).domains,
      lineup.hierarchy().in_rank_order() ? "in" : "out of", shape.count, shape.element, shape.root,
      shape.commutative ? "" : "not commutative, ", words(shape.in_place), words(attempt.reduces_on_arrival));
}

void run_trial(const Algorithm& algorithm, const Trials& trials, int ranks, unsigned seed, Verdict& verdict) {
  constexpr int most_draws = 8;
  Dice dice(mix(mix(seed, ranks), static_cast<std::uint64_t>(algorithm.collective)));
  for (int draw = 0; draw < most_draws; ++draw) {
    const ProblemShape shape = draw_shape(dice, algorithm, ranks);
    const Problem problem =
        make_problem(shape, trials.places.empty() ? draw_places(dice, ranks, algorithm.needs) : trials.places);
    const Placement placement(problem.places, draw_links(dice, problem.places));
    if (!unmet_precondition(algorithm, placement, problem.call).empty()) continue;
    const Attempt attempt{algorithm, draw_parameters(dice, algorithm, placement, problem.call).with(trials.fixed),
                          placement, problem, dice.share()};
    if (estimated_steps(attempt) > trials.most_steps) continue;
    try {
      prove(attempt);
      if (algorithm.reproducible && reduces(algorithm.collective) && dice.one_in(3)) prove_reproducible(attempt);
      ++verdict.proved;
    } catch (const Flaw& flaw) {
      verdict.flaw = describe_trial(attempt, shape, seed) + "\n" + flaw.what();
    }
    return;
  }
  ++verdict.skipped;
}

}  // namespace

Verdict run_trials(const Algorithm& algorithm, const Trials& trials) {
  Verdict verdict;
  for (const int ranks : trials.ranks)
    for (int n = 0; n < trials.seeds && verdict.flaw.empty(); ++n)
      run_trial(algorithm, trials, ranks, trials.first_seed + n, verdict);
  return verdict;
}

}  // namespace topocoll
