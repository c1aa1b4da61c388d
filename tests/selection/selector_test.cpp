#include "selection/selector.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/candidates.hpp"
#include "algorithms/catalogue.hpp"
#include "algorithms/verification/placements.hpp"
#include "catch.hpp"
#include "fixtures.hpp"
#include "simulation.hpp"
#include "topology/input_error.hpp"

namespace topocoll {
namespace {

std::string complaint_about_forcing(std::string_view text) {
  Policy policy;
  try {
    force_algorithms(policy, text);
  } catch (const InputError& error) {
    CHECK(policy.forced == Policy{}.forced);
    return error.what();
  }
  return "none";
}

Policy thin_global_links() {
  Policy policy;
  policy.model.group_pair_bandwidth = policy.model[Level::machine].shared_bandwidth = 0.5e9;
  return policy;
}

double simulated_seconds(const Model& model, const Ranking::Priced& priced, const Placement& placement,
                         const Problem& problem) {
  const auto schedules = schedules_of({*priced.algorithm, priced.parameters, placement, problem});
  return simulate(model, problem.places, schedules, priced.cost.seconds() / 2000);
}

TEST_CASE("Forced choices are read whatever their blanks and letter case") {
  Policy policy;
  force_algorithms(policy, " Bcast = Multitree : RADIX=4 : levels = Node ,, allreduce=NATIVE,\r\n");
  const Placement placement(dragonfly({3, 4}, 2));
  const Choice bcast = choose(policy, placement, {.collective = Collective::bcast, .bytes = 1 << 20});
  CHECK(bcast.algorithm->name == "multitree");
  CHECK(to_string(bcast.parameters).starts_with("levels=node:radix=4"));
  CHECK(bcast.parameters.segments > 1);
  const Choice allreduce = choose(policy, placement, {.collective = Collective::allreduce, .bytes = 8});
  CHECK(allreduce.algorithm == nullptr);
  CHECK(allreduce.note == "native was asked for");
}

TEST_CASE("A mistake in a forced choice is named, and forces nothing") {
  for (const auto& [text, expected] :
       std::vector<std::pair<std::string, std::string>>{{"reduce=glf,bcats=glf", "'bcast'"},
                                                        {"bcast=binomal", "'binomial'"},
                                                        {"bcast=rabenseifner", "unknown bcast algorithm"},
                                                        {"glf", "has no '='"},
                                                        {"bcast=", "unknown bcast algorithm"},
                                                        {"bcast=glf,bcast=llf", "twice"},
                                                        {"bcast=glf:radx=4", "'radix'"},
                                                        {"bcast=glf:radix=1", "from 2 to 4096"},
                                                        {"bcast=glf:radix=4x", "not '4x'"},
                                                        {"bcast=glf:radix=99999999999", "whole number"},
                                                        {"bcast=glf:radix=", "whole number"},
                                                        {"bcast=knomial:levels=nod", "'node'"},
                                                        {"bcast=native:radix=2", "has none"}}) {
    const std::string complaint = complaint_about_forcing(text);
    CAPTURE(text, complaint);
    CHECK(complaint.find(expected) != std::string::npos);
  }
}

TEST_CASE("The text of a choice forces that same choice") {
  const Placement placement(ragged_placement(60, 3));
  for (const Collective collective : route_collectives) {
    const Call call = problem_of(collective, 1 << 20, ragged_placement(60, 3)).call;
    const Ranking ranking = rank_candidates({}, placement, call);
    for (const Ranking::Priced& priced : ranking.ranked)
      CHECK(forced_choice(std::string(priced.algorithm->name) + ":" + to_string(priced.parameters), placement, call)
                .parameters == priced.parameters);
    CHECK(choose({}, placement, call).algorithm == ranking.ranked.front().algorithm);
    CHECK(ranking.ranked.size() + ranking.rejected.size() == algorithms_for(collective).size());
  }
}

TEST_CASE("A forced algorithm that cannot apply gives way, with the reason") {
  const Choice choice = forced_choice("ring", Placement(dragonfly({4}, 2)),
                                      {.collective = Collective::allreduce, .commutative = false, .bytes = 64});
  CHECK(choice.note == "ring was asked for, but it needs a commutative operator");
  CHECK_FALSE(choice.algorithm->needs.commutative);
}

TEST_CASE("Reproducible sums have the same bits on every placement, even if native is forced") {
  Policy policy{.model = {}, .reproducible = true};
  force_algorithms(policy, "allreduce=native,reduce=binomial:radix=4");
  for (const Collective collective : {Collective::reduce, Collective::allreduce, Collective::reduce_scatter_block})
    for (const std::size_t bytes : {8, 1 << 18}) {
      std::vector<std::uint64_t> fingerprints;
      for (const auto& places :
           {dragonfly({1}, 21), dragonfly({3, 4}, 3), ragged_placement(21, 1), ragged_placement(21, 2)}) {
        const Placement placement(places);
        const Problem problem = problem_of(collective, bytes, places);
        const Choice choice = choose(policy, placement, problem.call);
        CHECK(choice.note.empty() == (collective == Collective::reduce_scatter_block));
        fingerprints.push_back(prove({*choice.algorithm, choice.parameters, placement, problem}).fingerprint);
      }
      CAPTURE(name_of(collective), bytes);
      CHECK(std::ranges::count(fingerprints, fingerprints.front()) == 4);
    }
}

TEST_CASE("Every formula gives a finite cost, on one rank too") {
  for (const auto& places :
       {dragonfly({1}, 1), dragonfly({1, 1}, 1), ragged_placement(7, 1), ragged_placement(300, 2)}) {
    const Placement placement(places);
    for (std::size_t index = 0; index < collective_names.size(); ++index)
      for (const std::size_t bytes : {std::size_t{0}, std::size_t{4200}, std::size_t{1} << 33})
        for (const Ranking::Priced& priced :
             rank_candidates({}, placement, {.collective = static_cast<Collective>(index), .bytes = bytes}).ranked) {
          CAPTURE(collective_names[index], priced.algorithm->name, places.size(), bytes, priced.cost.seconds());
          CHECK((std::isfinite(priced.cost.seconds()) && priced.cost.seconds() >= 0));
        }
  }
}

TEST_CASE("The search comes close to the best of all candidates") {
  for (const auto& places : {dragonfly({9, 1, 14, 4}, 2), dragonfly({2, 3}, 16)})
    for (const Policy& policy : {Policy{}, thin_global_links()})
      for (const Collective collective : route_collectives)
        for (const std::size_t bytes : {512, 1 << 16, 1 << 22}) {
          const Placement placement(places);
          const Call call = problem_of(collective, bytes, places).call;
          double least = 1;
          for (const Algorithm& algorithm : algorithms_for(collective))
            if (unmet_precondition(algorithm, placement, call).empty())
              for (const Parameters& parameters : candidates(algorithm, placement, call))
                least = std::min(least, predict(policy.model, algorithm, parameters, placement, call).seconds());
          CAPTURE(places.size(), name_of(collective), bytes);
          CHECK(rank_candidates(policy, placement, call).ranked.front().cost.seconds() <= 1.25 * least);
        }
}

TEST_CASE("Thin global links make the choice spare them") {
  std::vector<Place> places = dragonfly({4, 2, 3}, 1);
  std::swap(places[1], places[7]);
  const Placement placement(places);
  for (const Collective collective : route_collectives) {
    const Problem problem = problem_of(collective, 1 << 20, places);
    const Choice choice = choose(thin_global_links(), placement, problem.call);
    const Traffic traffic = prove({*choice.algorithm, choice.parameters, placement, problem}).traffic;
    CAPTURE(name_of(collective), choice.algorithm->name);
    const double least = (collective == Collective::allreduce ? 4 : 2) * static_cast<double>(problem.call.bytes);
    CHECK(static_cast<double>(traffic.between_groups().bytes) <= 1.35 * least);
  }
}

TEST_CASE("Formulas agree with a simulation of all ranks' schedules, and the pick is near the fastest") {
  std::vector<double> errors;
  double log_regret = 0;
  int cells = 0;
  const Policy policy;
  using enum Collective;
  for (const auto& places : {dragonfly({5, 1, 4, 2}, 2), dragonfly({6, 7, 3}, 1), dragonfly({1}, 8)})
    for (const Collective collective :
         {bcast, reduce, allreduce, allgather, reduce_scatter_block, barrier, alltoall, gather, scatter, scan})
      for (const std::size_t bytes : {256, 1 << 15, 1 << 20}) {
        const Placement placement(places);
        const Problem problem = problem_of(collective, bytes, places);
        std::vector<double> times;
        const Ranking ranking = rank_candidates(policy, placement, problem.call);
        for (const Ranking::Priced& priced : ranking.ranked) {
          const double ratio =
              times.emplace_back(simulated_seconds(policy.model, priced, placement, problem)) / priced.cost.seconds();
          CAPTURE(places.size(), name_of(collective), bytes, priced.algorithm->name, to_string(priced.parameters));
          CHECK(std::max(ratio, 1 / ratio) < 2.5);
          errors.push_back(std::abs(ratio - 1));
        }
        const auto& fastest = ranking.ranked[std::ranges::min_element(times) - times.begin()];
        CAPTURE(places.size(), name_of(collective), bytes, ranking.ranked.front().algorithm->name, times.front(),
                ranking.ranked.front().cost.seconds(), fastest.algorithm->name, fastest.cost.seconds());
        CHECK(times.front() / std::ranges::min(times) < 1.35);
        log_regret += std::log(times.front() / std::ranges::min(times));
        ++cells;
      }
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] < 0.15);
  CHECK(std::exp(log_regret / cells) < 1.05);
}

}  // namespace
}  // namespace topocoll
