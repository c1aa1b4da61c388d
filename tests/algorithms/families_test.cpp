#include <fstream>
#include <sstream>

#include "algorithms/candidates.hpp"
#include "algorithms/catalogue.hpp"
#include "algorithms/catalogue_page.hpp"
#include "algorithms/compose/personal.hpp"
#include "algorithms/compose/team.hpp"
#include "algorithms/verification/placements.hpp"
#include "algorithms/verification/prove.hpp"
#include "catch.hpp"

// The known counts of barriers, alltoalls, gathers, scatters and scans.
namespace topocoll::families {
namespace {

using enum Collective;

constexpr std::size_t block = 24;

Traffic traffic_of(Collective collective, std::string_view name, const Parameters& parameters,
                   std::vector<Place> places, std::size_t bytes = block) {
  const Problem problem = make_problem({collective, bytes / 8, 8}, std::move(places));
  return prove(*find_algorithm(collective, name), parameters, problem).traffic;
}

std::vector<Place> one_a_node(int ranks) { return regular_placement(ranks, 1, ranks); }

/// Eight nodes of unequal sizes, in groups of three, three and two.
std::vector<Place> unequal_nodes() {
  std::vector<Place> places;
  for (int node = 0; const int ranks : {4, 1, 3, 4, 2, 5, 4, 3}) {
    places.insert(places.end(), ranks, {.node = node, .group = node / 3});
    ++node;
  }
  return places;
}

std::size_t between_nodes(const Traffic& traffic) { return traffic.total.messages - traffic.at(Level::cache).messages; }

TEST_CASE("logarithmic algorithms take the rounds that their radix promises") {
  for (const int ranks : {1, 2, 5, 16, 27, 28})
    for (const int radix : {2, 3, 5}) {
      CAPTURE(ranks, radix);
      const int rounds = rounds_for(ranks, radix);
      const auto rounds_of = [&](Collective collective, std::string_view name) {
        return traffic_of(collective, name, {.radix = radix}, one_a_node(ranks)).rounds;
      };
      CHECK(rounds_of(barrier, "dissemination") == rounds);
      CHECK(rounds_of(barrier, "tree") <= 2 * rounds);
      CHECK(rounds_of(alltoall, "bruck") == rounds);
      CHECK(rounds_of(scatter, "binomial") == rounds);
      CHECK(rounds_of(gather, "binomial") == rounds);
      CHECK(rounds_of(scan, "recursive_doubling") == rounds);
      CHECK(rounds_of(exscan, "recursive_doubling") == rounds);
    }
}

TEST_CASE("barriers send the messages that they should") {
  CHECK(traffic_of(barrier, "flat", {}, regular_placement(9, 9, 1)).rounds == 1);
  const Traffic tree = traffic_of(barrier, "tree", {.levels = Levels::group, .radix = 3}, unequal_nodes());
  CHECK(tree.total.messages == 2UL * 25);
  CHECK(tree.between_groups().messages == 2UL * 2);
  CHECK(between_nodes(traffic_of(barrier, "hierarchical", {.levels = Levels::node, .radix = 2}, unequal_nodes())) ==
        8UL * 3);
}

TEST_CASE("aggregated alltoalls send few messages, and each block between groups once") {
  const Traffic direct = traffic_of(alltoall, "direct", {}, unequal_nodes());
  CHECK(direct.total.messages == 26UL * 25);
  CHECK(direct.sent.bytes == 25 * block);
  CHECK(traffic_of(alltoall, "bruck", {.radix = 2}, one_a_node(16)).sent.bytes == block * 4 * 8);

  for (const Collective collective : {alltoall, alltoallv}) {
    const Traffic by_node = traffic_of(collective, "node_aggregated", {}, unequal_nodes());
    CHECK(by_node.rounds == 3);
    CHECK(between_nodes(by_node) == 8UL * 7);
    CHECK(by_node.between_groups().bytes == direct.between_groups().bytes);
    CHECK(traffic_of(collective, "group_aggregated", {}, unequal_nodes()).between_groups().bytes ==
          direct.between_groups().bytes);
  }
  // Each of a node's 4 ranks carries for 4 of the 16 nodes, and exchanges twice with the 3 others.
  CHECK(traffic_of(alltoall, "node_aggregated", {}, regular_placement(64, 4, 16)).sent.messages == 3 + 4 + 3);
  const Traffic grid = traffic_of(alltoall, "grid", {.radix = 8}, one_a_node(64));
  CHECK(grid.rounds == 2);
  CHECK(grid.sent.messages <= 7 + 8);
}

TEST_CASE("where counts vary, long blocks are not relayed and empty ones not sent") {
  for (const Collective collective : {alltoallv, alltoallw, gatherv, scatterv})
    for (const Algorithm& algorithm : algorithms_for(collective)) {
      CAPTURE(name_of(collective), algorithm.name);
      const auto traffic = [&](std::size_t bytes) {
        return traffic_of(collective, algorithm.name, {.radix = 2}, unequal_nodes(), bytes);
      };
      CHECK(traffic(0).total.messages == 0);
      CHECK(traffic(2 * longest_relayed_block).total.messages == (has_root(collective) ? 25 : 26 * 25));
    }
}

TEST_CASE("a gather is a scatter reversed, and crosses each level once") {
  const Parameters parameters{.levels = Levels::group, .radix = 3};
  const Traffic down = traffic_of(scatter, "hierarchical", parameters, unequal_nodes());
  const Traffic up = traffic_of(gather, "hierarchical", parameters, unequal_nodes());
  CHECK(down.total.messages == 25);
  CHECK(between_nodes(down) == 7);
  CHECK(down.between_groups().messages == 2);
  CHECK(down.sent.bytes == 25 * block);
  CHECK(up.received.bytes == 25 * block);
  CHECK(up.total.bytes == down.total.bytes);
  CHECK(down.scratch_bytes < 12 * block + 64);  // the largest branch, not the whole vector
}

TEST_CASE("long scans move the vector once, and hierarchical ones cross between nodes rarely") {
  for (const Collective collective : {scan, exscan}) {
    CHECK(traffic_of(collective, "chain", {.segments = 8}, one_a_node(9), 800).sent.bytes == 800);
    CHECK(between_nodes(traffic_of(collective, "hierarchical", {.levels = Levels::node, .radix = 2},
                                   unequal_nodes())) == 7 + 6 + 4);
  }
}

TEST_CASE("on two ranks every collective has a candidate with one round and no needless copy") {
  const Placement placement(regular_placement(2, 2, 1));
  for (const Algorithm& first : catalogue()) {
    if (&first != &algorithms_for(first.collective).front()) continue;
    const Problem problem = make_problem({first.collective, block / 8, 8}, regular_placement(2, 2, 1));
    const bool one_way = has_root(first.collective) || is_one_of(first.collective, {scan, exscan});
    const bool keeps_a_block = first.collective == scan || (!runs_in_slabs(first.collective) &&
                                                            !reduces(first.collective) && first.collective != barrier);
    bool found = false;
    for (const Algorithm& algorithm : algorithms_for(first.collective)) {
      if (algorithm.emit_counts || !unmet_precondition(algorithm, placement, problem.call).empty()) continue;
      const Traffic traffic = prove(algorithm, candidates(algorithm, placement, problem.call).front(), problem).traffic;
      found |= traffic.rounds == 1 && traffic.total.messages == (one_way ? 1 : 2) && traffic.scratch_bytes == 0 &&
               traffic.copied_bytes == (keeps_a_block ? block : 0);
    }
    CAPTURE(name_of(first.collective));
    CHECK(found);
  }
}

TEST_CASE("docs/algorithms.md is current") {
  std::ostringstream page;
  page << std::ifstream(TEST_FOLDER "/../../docs/algorithms.md").rdbuf();
  INFO("Run: topocoll algorithms --markdown > docs/algorithms.md");
  const bool is_current = page.str() == catalogue_page();
  CHECK(is_current);
}

}  // namespace
}  // namespace topocoll::families
