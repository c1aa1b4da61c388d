// What the automatic choice asks of each core on nodes far wider than a test machine.
#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "catch.hpp"
#include "fixtures.hpp"
#include "topology/seating.hpp"

namespace topocoll {
namespace {

/// Servers in hwloc's synthetic notation, or the files from `lstopo --of xml` that WIDE_NODE_FILES lists.
std::vector<std::string> wide_nodes() {
  const char* const files = std::getenv("WIDE_NODE_FILES");
  if (!files)
    return {"package:2 l3:1 core:32 pu:1",          // two Xeon 8358
            "package:1 numa:4 l3:2 core:8 pu:1",    // an EPYC 7763
            "package:2 numa:4 l3:2 core:16 pu:1"};  // two EPYC 9754
  std::istringstream list(files);
  return {std::istream_iterator<std::string>(list), {}};
}

HwlocNode hardware_of(const std::string& node) {
  if (node.ends_with(".xml")) return HwlocNode(TextFile::read(node));
  setenv("HWLOC_SYNTHETIC", node.c_str(), 1);
  HwlocNode hardware(HwlocNode::Detail::processors);
  unsetenv("HWLOC_SYNTHETIC");
  return hardware;
}

/// The ranks are spread evenly over the node's CPUs, core by core.
std::vector<Place> places_on(const std::string& node, int ranks) {
  const HwlocNode hardware = hardware_of(node);
  Graph graph;
  const std::vector<Graph::Id> core_of_cpu = hardware.add_to(graph, Graph::root);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < std::ssize(core_of_cpu); ++cpu)
    if (core_of_cpu[cpu] != Graph::none) cpus.push_back(cpu);
  std::ranges::stable_sort(cpus, {}, [&](int cpu) { return core_of_cpu[cpu]; });
  std::vector<CpuBinding> bindings(ranks);
  for (int rank = 0; rank < ranks; ++rank) bindings[rank] = {cpus[rank * cpus.size() / ranks]};
  std::vector<Place> places;
  for (const Seat seat : seat_ranks(hardware, bindings))
    places.push_back({.cache = seat.cache, .numa = seat.numa, .package = seat.package});
  return places;
}

/// Each figure is that of the busiest rank. Bytes are in multiples of the call's size.
struct CoreLoad {
  double moved = 0;  ///< copied or reduced; a send to several counts once
  double reduced = 0;
  int flags_polled = 0;
  int far_flags_polled = 0;  ///< written in the other package
};

CoreLoad load_of(Collective collective, std::size_t bytes, const std::vector<Place>& places) {
  const Placement placement(places);
  const Call call{.collective = collective, .bytes = bytes, .element = reduces(collective) ? sizeof(double) : 1};
  const Choice choice = choose({}, placement, call);
  CoreLoad most;
  for (int rank = 0; rank < std::ssize(places); ++rank) {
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
  const std::string node = GENERATE(from_range(wide_nodes()));
  const std::vector<Place> cores = places_on(node, GENERATE(64, 256));
  CAPTURE(node, cores.size());
  constexpr std::size_t bytes = std::size_t{8} << 20;
  // Each byte is written and read once in each direction, and more where a level does not divide evenly.
  CHECK(load_of(Collective::bcast, bytes, cores).moved <= 4);
  CHECK(load_of(Collective::allgather, bytes, cores).moved <= 3.1);
  CHECK(load_of(Collective::alltoall, bytes, cores).moved <= 2);
  CHECK(load_of(Collective::reduce_scatter_block, bytes, cores).moved <= 3.1);
  CHECK(load_of(Collective::reduce, bytes, cores).reduced <= 2);
  const CoreLoad allreduce = load_of(Collective::allreduce, bytes, cores);
  CHECK(allreduce.moved <= 6.1);
  CHECK(allreduce.reduced <= 1.1);
}

TEST_CASE("on a wide node, a short call polls few flags, and its data seldom crosses between the packages") {
  const std::string node = GENERATE(from_range(wide_nodes()));
  const std::vector<Place> cores = places_on(node, GENERATE(64, 256));
  CAPTURE(node, cores.size());
  for (const Collective collective :
       {Collective::barrier, Collective::bcast, Collective::reduce, Collective::allreduce}) {
    const CoreLoad load = load_of(collective, collective == Collective::barrier ? 0 : 8, cores);
    CAPTURE(name_of(collective));
    CHECK(load.flags_polled <= 20);
    CHECK(load.far_flags_polled <= (collective == Collective::barrier ? 8 : 4));
  }
}

}  // namespace
}  // namespace topocoll
