#include <numeric>
#include <set>

#include "algorithms/catalogue.hpp"
#include "algorithms/verification/placements.hpp"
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
        CHECK(verdict.proved >= verdict.skipped);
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
  prove_catalogue([](const Algorithm&) { return Trials{.ranks = counts_from(1, 12), .seeds = 5, .most_steps = 3000}; });
}

TEST_CASE("every algorithm is right on 13 to 64 ranks", "[proof]") {
  prove_catalogue([](const Algorithm&) { return Trials{.ranks = counts_from(13, 64), .most_steps = 20'000}; });
}

TEST_CASE("every algorithm is right on ragged hierarchies of up to 2,000 ranks", "[proof]") {
  prove_catalogue([](const Algorithm& algorithm) {
    // The others have a block on every rank for every rank. `topocoll verify --ranks 2000` takes the time for them.
    const bool has_few_blocks = runs_in_slabs(algorithm.collective) || has_root(algorithm.collective) ||
                                algorithm.collective == Collective::barrier;
    return Trials{.ranks = has_few_blocks ? std::vector{150, 2000} : std::vector{100}, .most_steps = 150'000};
  });
}

TEST_CASE("the logarithmic exchanges of blocks are right on 2,000 ranks", "[proof]") {
  const auto prove_on_2000 = [](Collective collective, std::string_view name) {
    const Problem problem = make_problem({collective, 3, 8}, regular_placement(2000, 7, 23));
    return prove(*find_algorithm(collective, name), {.levels = Levels::group, .radix = 2}, problem).traffic;
  };
  CHECK(prove_on_2000(Collective::reduce_scatter_block, "recursive_halving").rounds <= 12);
  CHECK(prove_on_2000(Collective::allgather, "recursive_doubling").received.bytes == 1999UL * 24);
}

TEST_CASE("trials find a wrong algorithm, and say how to repeat the trial") {
  Algorithm forgetful = *find_algorithm(Collective::gather, "direct");
  forgetful.emit = [right = forgetful.emit](Builder& b, const Task& task) {
    if (task.size() != 5 || task.rank != task.call.root) right(b, task);
  };
  const Verdict verdict = run_trials(forgetful, {.ranks = counts_from(1, 8), .seeds = 4});
  CAPTURE(verdict.flaw);
  CHECK(verdict.flaw.find("--ranks 5 --seed") != std::string::npos);
  CHECK(verdict.flaw.find("is never received") != std::string::npos);
}

TEST_CASE("an algorithm whose sums follow the placement cannot claim to be reproducible") {
  const Problem problem = make_problem({Collective::scan}, regular_placement(7, 3, 2));
  const Placement placement(problem.places);
  CHECK_NOTHROW(prove_reproducible({*find_algorithm(Collective::scan, "recursive_doubling"), {}, placement, problem}));
  Algorithm boastful = *find_algorithm(Collective::scan, "hierarchical");
  boastful.reproducible = Parameters{.levels = Levels::node, .radix = 2};
  CHECK_THROWS_AS(prove_reproducible({boastful, {}, placement, problem}), Flaw);
}

}  // namespace
}  // namespace topocoll
