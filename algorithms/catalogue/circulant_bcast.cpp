#include <bit>

#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// Who gets which segment when. Time repeats in phases of q = ⌈lg p⌉ rounds, and in round k everyone hears from the
/// member skip[k] behind. A member gets one segment of the current phase, its base, and the others a phase late.
class CirculantTimetable {
 public:
  explicit CirculantTimetable(int size) : size_(size), skips_(circulant_skips(size, 2)) {}

  int phase() const { return static_cast<int>(skips_.size()) - 1; }
  int skip(int round) const { return skips_[round]; }

  /// For each round of a phase, the segment that a member other than the root gets, counted from the phase's first.
  std::vector<int> arrivals(int member) const {
    const int base = highest(bases({member, member + 1}, phase() - 1));
    std::vector<int> segments;
    Set missing = ((Set{1} << phase()) - 1) & ~(Set{1} << base);
    for (int round = 0, reach = 0; round < phase(); ++round) {
      reach += skips_[round];
      if (skips_[round] <= member && member < skips_[round + 1]) {
        segments.push_back(base);
        continue;
      }
      // The highest that is missing among the bases which the sender has gathered from those behind it.
      Set offered = missing & bases_behind(member, skips_[round], skips_[round + 1] - 1);
      if (offered == 0) offered = missing & bases_behind(member, skips_[round + 1], reach);
      const int segment = highest(offered == 0 ? missing : offered);
      missing &= ~(Set{1} << segment);
      segments.push_back(segment - phase());
    }
    return segments;
  }

 private:
  using Set = std::uint64_t;

  static int highest(Set set) { return static_cast<int>(std::bit_width(set)) - 1; }

  /// Of members below skip[round + 1]. The one at skip[k] has base k, and those after it repeat the bases from 1 on.
  Set bases(Run members, int round) const {
    members.first = std::max(members.first, 1);
    if (members.first >= members.end) return 0;
    if (members.first == 1 && members.end > skips_[round]) return (Set{2} << round) - 1;
    const int skip = skips_[round];
    return (holds(members, skip) ? Set{1} << round : 0) |
           bases({members.first, std::min(members.end, skip)}, round - 1) |
           bases({members.first - skip, members.end - skip}, round - 1);
  }

  Set bases_behind(int member, int nearest, int farthest) const {
    const Run run{member - std::min(farthest, size_), member - nearest + 1};
    return bases(run, phase() - 1) | bases({run.first + size_, std::min(run.end + size_, size_)}, phase() - 1);
  }

  int size_;
  std::vector<int> skips_;
};

int circulant_window(const Scenario& scenario) { return or_else(scenario.parameters.window, 2); }

Route circulant_bcast(const Bearings& at) {
  const Team team = at.team().rotated(at.root);
  if (team.size() == 1) return {};
  const CirculantTimetable timetable(team.size());
  const int phase = timetable.phase();
  const Cut segments(at.blocks.whole(), or_else(at.task.parameters.segments, 1), at.blocks.unit());
  Route route{.rounds = segments.parts() - 1 + phase, .window = circulant_window(at.task)};
  // Starting within a phase lets the last one be whole; in it, the last segment stands for those beyond.
  const int late = (phase - route.rounds % phase) % phase;
  const auto for_each_round = [&](int step, int segment, auto add) {
    for (int start = -late; start + step < route.rounds; start += phase)
      if (start + segment >= 0) add(start + step, segments[std::min(start + segment, segments.parts() - 1)]);
  };
  const std::vector<int> arrivals = team.index() == 0 ? std::vector<int>{} : timetable.arrivals(team.index());
  for (int step = 0; step < phase; ++step) {
    const int receiver = team.ahead(timetable.skip(step));
    const int sender = team.behind(timetable.skip(step));
    if (receiver != 0)
      for_each_round(step, timetable.arrivals(receiver)[step],
                     [&](int round, Extent range) { route.send(round, team.rank(receiver), range); });
    if (team.index() != 0)
      for_each_round(step, arrivals[step],
                     [&](int round, Extent range) { route.receive(round, team.rank(sender), range); });
  }
  return route;
}

Cost circulant_bcast_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const int segments = or_else(scenario.parameters.segments, 1);
  const std::vector<int> skips = circulant_skips(scenario.size(), 2);
  Cost phase;
  for (std::size_t step = 0; step + 1 < skips.size(); ++step)
    phase += as_needed(scenario, pricing, nesting.shift(skips[step], scenario.bytes() / segments));
  // The first segment goes down a binomial tree, and each other one adds an average round.
  Scenario first = pinning(scenario, {.radix = 2});
  first.call.bytes /= segments;
  Cost cost = knomial_cost(first, pricing);
  // Rounds overlap only in part, since a segment may be passed on in the very next one.
  const double phase_seconds = (std::ranges::max(phase.busy) + 2 * phase.seconds()) / 3;
  cost.delay((segments - 1) * phase_seconds / std::max(rounds_for(scenario.size(), 2), 1));
  return cost;
}

}  // namespace

Entries circulant_bcast_entries() {
  using enum Collective;
  return serving(
      {bcast, multicast, reduce},
      {.name = "circulant",
       .summary = "A pipelined broadcast in the fewest rounds, on the graph of the circulant reduce-scatter.",
       .source = "Träff 2024",
       .rounds = "s − 1 + ⌈lg p⌉",
       .bytes = "n (s − 1 + ⌈lg p⌉)/s",
       .needs = {.commutative = true},
       .parameters = {Parameter::segments, Parameter::window},
       .cost = circulant_bcast_cost,
       .emit = spreading(circulant_bcast)});
}

}  // namespace topocoll
