#include <numeric>
#include <set>

#include "algorithms/catalogue.hpp"
#include "algorithms/verification/trials.hpp"
#include "catch.hpp"

// One algorithm by name: test_algorithms '[proof]' -c ring
namespace topocoll {
namespace {

void prove_catalogue(const std::function<Trials(const Algorithm&)>& trials_for) {
  std::set<std::string_view> names;
  for (const Algorithm& algorithm : catalogue()) names.insert(algorithm.name);
  for (const std::string_view name : names) {
    DYNAMIC_SECTION(name) {
      for (const Algorithm& algorithm : catalogue()) {
        if (algorithm.name != name) continue;
        const Verdict verdict = run_trials(algorithm, trials_for(algorithm));
        INFO(name_of(algorithm.collective) << ' ' << name << ": " << verdict.flaw);
        CHECK(verdict.flaw.empty());
        CHECK(verdict.proved > verdict.skipped);
      }
    }
  }
}

std::vector<int> counts_from(int first, int last) {
  std::vector<int> counts(last - first + 1);
  std::iota(counts.begin(), counts.end(), first);
  return counts;
}

TEST_CASE("every algorithm is right on up to 12 ranks, in many trials", "[proof]") {
  prove_catalogue(
      [](const Algorithm&) { return Trials{.ranks = counts_from(1, 12), .seeds = 12, .most_steps = 3000}; });
}

TEST_CASE("every algorithm is right on 13 to 64 ranks", "[proof]") {
  prove_catalogue([](const Algorithm&) { return Trials{.ranks = counts_from(13, 64), .most_steps = 30'000}; });
}

}  // namespace
}  // namespace topocoll
