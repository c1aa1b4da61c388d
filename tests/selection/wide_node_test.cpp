// What the automatic choice asks of each core on nodes far wider than a test machine.
#include <algorithm>

#include "catch.hpp"
#include "fixtures.hpp"

namespace topocoll {
namespace {

/// Two packages, with eight cores to an L3 cache and four caches to a NUMA node.
std::vector<Place> wide_node(int cores) {
  std::vector<Place> places(cores);
  for (int core = 0; core < cores; ++core)
    places[core] = {.cache = core / 8, .numa = core / 32, .package = core / (cores / 2)};
  return places;
}

/// Each figure is that of the busiest rank. Bytes are in multiples of the call's size.
struct CoreLoad {
  double moved = 0;  ///< copied or reduced; a send to several counts once
  double reduced = 0;
  int flags_polled = 0;
  int far_flags_polled = 0;  ///< written in the other package
};

CoreLoad load_of(Collective collective, std::size_t bytes, int cores) {
  const std::vector<Place> places = wide_node(cores);
  const Placement placement(places);
  const Call call{.collective = collective, .bytes = bytes, .element = reduces(collective) ? sizeof(double) : 1};
  const Choice choice = choose({}, placement, call);
  CoreLoad most;
  for (int rank = 0; rank < cores; ++rank) {
    const Schedule schedule = finish(draft_schedule(*choice.algorithm, choice.parameters, placement, call, rank, {}),
                                     {.reduces_on_arrival = [](int /*peer*/) { return true; }});
    CoreLoad own;
    for (const Step& step : schedule.steps) {
      const double share = static_cast<double>(step.bytes()) / static_cast<double>(std::max<std::size_t>(bytes, 1));
      own.moved += share;
      if (step.action == Action::reduce || (step.arrives() && step.action != Action::receive)) own.reduced += share;
      if (!step.arrives()) continue;
      ++own.flags_polled;
      own.far_flags_polled += places[schedule.peers_of(step).front()].package != places[rank].package ? 1 : 0;
    }
    most = {std::max(most.moved, own.moved), std::max(most.reduced, own.reduced),
            std::max(most.flags_polled, own.flags_polled), std::max(most.far_flags_polled, own.far_flags_polled)};
  }
  UNSCOPED_INFO(name_of(collective) << " by " << choice.algorithm->name << ' ' << to_string(choice.parameters));
  return most;
}

TEST_CASE("on a wide node, each core moves a long call's bytes only a few times") {
  const int cores = GENERATE(64, 256);
  constexpr std::size_t bytes = std::size_t{8} << 20;
  CHECK(load_of(Collective::bcast, bytes, cores).moved <= 4);
  CHECK(load_of(Collective::allgather, bytes, cores).moved <= 2.1);
  CHECK(load_of(Collective::alltoall, bytes, cores).moved <= 2);
  CHECK(load_of(Collective::reduce_scatter_block, bytes, cores).moved <= 2.1);
  CHECK(load_of(Collective::reduce, bytes, cores).reduced <= 2);
  const CoreLoad allreduce = load_of(Collective::allreduce, bytes, cores);
  CHECK(allreduce.moved <= 4.1);
  CHECK(allreduce.reduced <= 1.1);
}

TEST_CASE("on a wide node, a short call polls few flags, and its data seldom crosses between the packages") {
  const int cores = GENERATE(64, 256);
  for (const Collective collective :
       {Collective::barrier, Collective::bcast, Collective::reduce, Collective::allreduce}) {
    const CoreLoad load = load_of(collective, collective == Collective::barrier ? 0 : 8, cores);
    CAPTURE(cores, name_of(collective));
    CHECK(load.flags_polled <= 20);
    if (collective != Collective::barrier) CHECK(load.far_flags_polled <= 4);
  }
}

}  // namespace
}  // namespace topocoll
