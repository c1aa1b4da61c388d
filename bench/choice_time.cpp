// Times the selector: a first choice, a cached one, and the choices of a program whose size changes on every call.
#include <algorithm>
#include <ctime>
#include <random>
#include <vector>

#include <fmt/core.h>

#include "algorithms/verification/placements.hpp"
#include "selection/choice_cache.hpp"

namespace topocoll {
namespace {

/// In processor time, which other processes disturb less.
double seconds_for_each(int times, const auto& work) {
  const std::clock_t start = std::clock();
  for (int time = 0; time < times; ++time) work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / times;
}

/// For each collective and some sizes, the best of a few tries; in rising order.
std::vector<double> first_choice_seconds(const Policy& policy, const Placement& placement) {
  std::vector<double> seconds;
  for (const std::string_view name : collective_names)
    for (const std::size_t bytes : {8, 64 << 10, 4 << 20}) {
      Call call{.collective = parse_collective(name)};
      if (has_common_size(call.collective)) call.bytes = bytes;
      const auto once = [&] { return seconds_for_each(1, [&] { choose(policy, placement, call); }); };
      seconds.push_back(std::min({once(), once(), once()}));
    }
  std::ranges::sort(seconds);
  return seconds;
}

void time_choices(int ranks) {
  const Policy policy;
  const Placement placement(ragged_placement(ranks, 1));
  const std::vector<double> first = first_choice_seconds(policy, placement);

  ChoiceCache cache(policy, placement);
  std::minstd_rand random(1);
  Call call{.collective = Collective::allreduce, .element = 8};
  const double changing = seconds_for_each(100'000, [&] {
    call.bytes = 8 * (random() % (1 << 20));
    cache.choice_for(call);
  });
  const double cached = seconds_for_each(10'000'000, [&] { cache.choice_for(call); });
  fmt::print("{:>7} {:>13.0f} us {:>11.0f} us {:>7.1f} ns {:>12.0f} ns\n", ranks, first[first.size() / 2] * 1e6,
             first.back() * 1e6, cached * 1e9, changing * 1e9);
}

}  // namespace
}  // namespace topocoll

int main() {
  fmt::print("{:>7} {:>16} {:>14} {:>10} {:>15}\n", "ranks", "first, median", "first, worst", "cached",
             "changing sizes");
  for (const int ranks : {1000, 100'000}) topocoll::time_choices(ranks);
}
