#include <random>

#include "algorithms/candidates.hpp"
#include "algorithms/catalogue.hpp"
#include "algorithms/compose/blocks.hpp"
#include "algorithms/compose/team.hpp"
#include "algorithms/verification/placements.hpp"
#include "catch.hpp"
#include "fixtures.hpp"

namespace topocoll {
namespace {

using enum Collective;

Traffic traffic_of(const std::string& request, const Problem& problem, std::span<const GlobalLink> links = {}) {
  const Placement placement(problem.places, links);
  const Choice choice = forced_choice(request, placement, problem.call);
  REQUIRE(choice.note.empty());
  return prove({*choice.algorithm, choice.parameters, placement, problem}).traffic;
}

std::vector<int> receivers_of(const Draft& draft) {
  std::vector<int> receivers;
  for (const Step& step : draft.steps)
    if (step.action == Action::send)
      for (const int peer : draft.peers_of(step)) receivers.push_back(peer);
  return receivers;
}

TEST_CASE("LLF, GLF and FOREST cross between g groups g - 1 times") {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const Problem problem = problem_of(seed % 2 == 0 ? bcast : multicast, 64, ragged_placement(150, seed));
    const std::size_t groups = Placement(problem.places).by_place().census(Level::group).domains;
    for (const char* name : {"llf", "glf", "forest"}) {
      CAPTURE(seed, name);
      const Traffic traffic = traffic_of(name, problem);
      CHECK(traffic.between_groups().messages == groups - 1);
      CHECK(traffic.total.messages == 149);
    }
  }
}

TEST_CASE("LLF uses the switches at the ends of known links, and idle ones elsewhere") {
  const std::vector<Place> places = dragonfly({3, 2, 2, 2}, 1);
  const std::vector<GlobalLink> links{
      {0, 2, 1, 4}, {2, 6, 0, GlobalLink::unoccupied}, {0, 0, 3, GlobalLink::unoccupied}};
  const Placement placement(places, links);
  const auto receivers = [&](int rank) {
    return receivers_of(draft_schedule(*find_algorithm(bcast, "llf"), {.radix = 4}, placement,
                                       {.collective = bcast, .bytes = 8}, rank, {}));
  };
  CHECK(receivers(0) == std::vector{1, 2, 7});
  CHECK(receivers(1) == std::vector{6});
  CHECK(receivers(2) == std::vector{4});
  CHECK(receivers(4) == std::vector{3});
  for (const char* name : {"llf", "forest"})
    CHECK(traffic_of(name, problem_of(bcast, 8, places), links).between_groups().messages == 3);
}

TEST_CASE("Flat algorithms take the rounds and move the bytes that the literature gives") {
  for (int ranks = 2; ranks <= 40; ++ranks) {
    CAPTURE(ranks);
    const std::vector<Place> places = regular_placement(ranks, 1, ranks);
    const int lg = rounds_for(ranks, 2);
    const std::size_t bytes = std::size_t{512} * ranks;
    const std::size_t all_but_one = bytes - 512;
    const auto check = [&](const std::string& request, Collective collective, int rounds, std::size_t sent) {
      CAPTURE(request);
      const Traffic traffic = traffic_of(request, problem_of(collective, bytes, places));
      CHECK(traffic.rounds == rounds);
      CHECK(traffic.sent.bytes == sent);
    };
    check("circulant:radix=2", reduce_scatter_block, lg, all_but_one);
    check("circulant:radix=2", allreduce, 2 * lg, 2 * all_but_one);
    check("bruck:radix=3", allgather, rounds_for(ranks, 3), all_but_one);
    check("ring", allgather, ranks - 1, all_but_one);
    check("pairwise", reduce_scatter_block, 1, all_but_one);

    CHECK(traffic_of("binomial:radix=2", problem_of(bcast, 8, places)).rounds <= lg);
    CHECK(traffic_of("recursive_doubling:radix=2", problem_of(allreduce, 8, places, false)).rounds == lg);
    CHECK(traffic_of("butterfly", problem_of(reduce_scatter_block, bytes, places, false)).rounds <= lg + 1);
    const Traffic pipeline = traffic_of("circulant:segments=8", problem_of(bcast, bytes, places));
    CHECK(pipeline.rounds <= 7 + lg);
    CHECK(pipeline.total.bytes == bytes * (ranks - 1));
    CHECK(traffic_of("two_tree:segments=8", problem_of(bcast, bytes, places)).sent.bytes == bytes);
  }
}

TEST_CASE("One giant block costs the butterfly and the rebalanced exchange a few times the vector") {
  constexpr std::size_t bytes = 1 << 16;
  Problem problem = problem_of(reduce_scatter, bytes, regular_placement(100, 1, 100), false);
  problem.call.bytes = problem.call.largest_block = bytes;
  std::vector<Extent> blocks(100, {bytes, 0});
  blocks[0] = {0, bytes};
  for (int rank = 0; rank < 100; ++rank) problem.buffers[rank] = {blocks, {{0, blocks[rank].size}}};
  for (const char* request : {"butterfly", "rebalanced:radix=2"})
    CHECK(traffic_of(request, problem).received.bytes <= 4 * bytes);
}

Problem with_one_giant_block(Collective collective, int ranks, int owner, std::size_t others) {
  constexpr std::size_t giant = 1 << 20;
  Problem problem = problem_of(collective, giant, regular_placement(ranks, 1, ranks), collective == allgatherv);
  std::vector<Extent> blocks(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    blocks[rank] = {rank == 0 ? 0 : end_of(blocks[rank - 1]), rank == owner ? giant : others};
  problem.call.bytes = end_of(blocks.back());
  problem.call.largest_block = giant;
  for (int rank = 0; rank < ranks; ++rank) {
    problem.buffers[rank] = {blocks, {{0, blocks[rank].size}}};
    if (collective == allgatherv) std::swap(problem.buffers[rank].input, problem.buffers[rank].output);
  }
  return problem;
}

TEST_CASE("However unequal the blocks, no rank of the butterfly has more than O(log p) messages") {
  constexpr int ranks = 300;
  for (const Collective collective : {reduce_scatter, allgatherv})
    for (const std::size_t others : {0, 8})
      for (const int owner : {0, 123, ranks - 1}) {
        CAPTURE(name_of(collective), others, owner);
        const Problem problem = with_one_giant_block(collective, ranks, owner, others);
        const Traffic traffic = traffic_of("butterfly", problem);
        const int lg = rounds_for(ranks, 2);
        CHECK(traffic.rounds <= 2 * lg);
        CHECK(std::max(traffic.sent.messages, traffic.received.messages) <= 4UL * lg);
        CHECK(std::max(traffic.sent.bytes, traffic.received.bytes) <= 4 * problem.call.bytes);
      }
}

TEST_CASE("The k trees load no node with more than the vector, and enter each group once") {
  for (const auto& groups : std::vector<std::vector<int>>{{7, 1, 4, 5}, {1, 1, 2, 1, 1, 1, 9}, {20}, {2, 18, 3}})
    for (int radix = 2; radix <= 6; ++radix) {
      CAPTURE(groups, radix);
      const Problem problem = problem_of(bcast, 4800, dragonfly(groups, 1));
      const Traffic traffic = traffic_of("k_tree:levels=group:segments=60:radix=" + std::to_string(radix), problem);
      CHECK(traffic.sent.bytes == 4800);
      CHECK(traffic.between_groups().bytes <= 4800 * groups.size());
    }
}

TEST_CASE("Short segments cross a node in batches, and none is just short of a power of two") {
  const std::vector<Place> places = dragonfly({5, 4}, 3);
  const auto traffic = [&](std::size_t bytes, int segments) {
    return traffic_of("k_tree:radix=3:segments=" + std::to_string(segments), problem_of(bcast, bytes, places));
  };
  const auto between_nodes = [](const Traffic& all) { return all.total.messages - all.at(Level::cache).messages; };
  CHECK(between_nodes(traffic(96 << 10, 24)) == 8UL * 24);
  CHECK(traffic(96 << 10, 24).at(Level::cache).messages == 9UL * 2 * 6);
  CHECK(between_nodes(traffic(15 << 16, 64)) == 8UL * 60);
}

TEST_CASE("Four ranks a node reach 13 nodes in one round, and no byte enters a node twice") {
  const std::vector<Place> places = dragonfly({13}, 4);
  for (const Collective collective : {allgather, reduce_scatter_block, allreduce}) {
    const Problem problem = problem_of(collective, 52UL * 8, places);
    const Traffic traffic = traffic_of("multiport:radix=4:node_radix=4", problem);
    CHECK(traffic.rounds == 3);
    CHECK(traffic.at(Level::group).messages == 13UL * 12);
    if (collective != allreduce) CHECK(traffic.at(Level::group).bytes == 12 * problem.call.bytes);
  }
}

TEST_CASE("On few nodes, the carousel cuts their own blocks into segments too") {
  const Problem problem = problem_of(allgather, 1 << 20, dragonfly({4}, 2));
  const Traffic traffic = traffic_of("carousel:segments=32", problem);
  CHECK(traffic.at(Level::group).messages == 3UL * 32);
  CHECK(traffic.at(Level::group).bytes == 3UL * problem.call.bytes);
}

TEST_CASE("The carousel brings each byte into each group once, and into each node once") {
  const std::vector<Place> places = dragonfly({7, 1, 4, 5}, 3);
  for (const Collective collective : {allgather, reduce_scatter_block})
    for (const char* request : {"carousel:levels=group:segments=1", "carousel:levels=group:segments=40"}) {
      const Problem problem = problem_of(collective, 1 << 20, places);
      const Traffic traffic = traffic_of(request, problem);
      CHECK(traffic.between_groups().bytes == 3 * problem.call.bytes);
      CHECK(traffic.at(Level::group).bytes == 13 * problem.call.bytes);
    }
}

TEST_CASE("On ragged groups, long vectors pass each NIC about once") {
  const std::vector<Place> places = dragonfly({7, 1, 4, 5}, 4);
  const auto per_nic = [&](const std::string& request, Collective collective) {
    const Problem problem = problem_of(collective, 1 << 20, places, false);
    const Traffic traffic = traffic_of(request, problem);
    return static_cast<double>(traffic.at(Level::group).bytes + traffic.between_groups().bytes) / 17 /
           static_cast<double>(problem.call.bytes);
  };
  CHECK(per_nic("mixed_radix:levels=group:radix=8:segments=2", reduce_scatter_block) < 1.1);
  CHECK(per_nic("mixed_radix:levels=group:radix=8:segments=2", allreduce) < 2.2);
  CHECK(per_nic("multitree:levels=group:radix=4:segments=32", bcast) == 16.0 / 17);
}

TEST_CASE("On two ranks the choice makes no needless copy or message") {
  const std::vector<Place> places = regular_placement(2, 2, 1);
  const Placement placement(places);
  for (const Collective collective : route_collectives)
    for (const std::size_t bytes : {16, 1 << 20}) {
      CAPTURE(name_of(collective), bytes);
      const Problem problem = problem_of(collective, bytes, places);
      const Choice choice = choose({}, placement, problem.call);
      const Traffic traffic = prove({*choice.algorithm, choice.parameters, placement, problem}).traffic;
      CHECK(traffic.scratch_bytes == 0);
      CHECK(traffic.copied_bytes == (collective == allgather ? bytes / 2 : 0));
      CHECK(traffic.sent.bytes <= bytes);
      CHECK(traffic.sent.messages <= (bytes == 16 ? 1 : 2));
    }
}

std::size_t scratch_of(const Algorithm& algorithm, const Parameters& parameters, const Placement& placement, int rank) {
  const Call call{.collective = algorithm.collective, .bytes = slab_bytes, .element = 8};
  const bool in_place = call.collective == allreduce || (call.collective == reduce && rank == 0);
  Draft draft = draft_schedule(algorithm, parameters, placement, call, rank, {});
  return finish(std::move(draft), {.in_place = in_place ? std::optional(Overlay{}) : std::nullopt}).scratch_bytes;
}

TEST_CASE("Scratch memory for a whole slab stays under 64 MiB") {
  std::minstd_rand random(1);
  for (const auto& places :
       {dragonfly({7, 1, 4, 5}, 3), dragonfly({1}, 64), dragonfly({100, 30}, 1), dragonfly({2}, 1)}) {
    const Placement placement(places);
    for (const Collective collective : {bcast, reduce, allreduce})
      for (const Algorithm& algorithm : algorithms_for(collective)) {
        const Call call{.collective = collective, .bytes = slab_bytes, .element = 8};
        if (!unmet_precondition(algorithm, placement, call).empty()) continue;
        std::vector<Parameters> some = candidates(algorithm, placement, call);
        std::erase_if(some, [&](const Parameters& parameters) {
          return algorithm.admits && !algorithm.admits({placement, call, parameters});
        });
        std::shuffle(some.begin(), some.end(), random);
        some.resize(std::min<std::size_t>(some.size(), 12));
        for (const Parameters& parameters : some)
          for (const int rank : {0, static_cast<int>(random() % places.size())}) {
            CAPTURE(algorithm.name, name_of(collective), to_string(parameters), places.size(), rank);
            CHECK(scratch_of(algorithm, parameters, placement, rank) < std::size_t{64} << 20);
          }
      }
  }
}

TEST_CASE("At a million ranks, logarithmic algorithms have short schedules") {
  const Placement placement(regular_placement(1'000'000, 100, 37));
  for (const auto& [collective, request] : std::vector<std::pair<Collective, std::string>>{
           {bcast, "binomial:radix=2"},
           {bcast, "glf:radix=2:node_radix=2"},
           {bcast, "circulant:segments=1"},
           {allreduce, "rabenseifner"},
           {allreduce, "recursive_doubling:radix=2"},
           {allgather, "bruck:radix=2"},
           {reduce_scatter_block, "butterfly"},
           {reduce_scatter_block, "mixed_radix:levels=node:radix=2:node_radix=2:segments=1"}}) {
    CAPTURE(request);
    const Call call{.collective = collective, .bytes = 8'000'000, .element = 8};
    const Choice choice = forced_choice(request, placement, call);
    const std::size_t steps =
        draft_schedule(*choice.algorithm, choice.parameters, placement, call, 654'321, {}).steps.size();
    CHECK(steps > 0);
    CHECK(steps < 200);
  }
}

}  // namespace
}  // namespace topocoll
