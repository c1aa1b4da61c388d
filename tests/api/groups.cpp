#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <numeric>
#include <random>

#include "case.hpp"

namespace api_test {
namespace {

using topocoll::Locality;
using topocoll::MulticastGroup;

/// Seeded groups that overlap. The other ranks make no call at all.
void multicast(const Communicator& comm) {
  std::mt19937 random(comm.size());
  for (int round = 0; round < 6; ++round) {
    Numbers members = counting(comm.size(), 0);
    std::shuffle(members.begin(), members.end(), random);
    members.resize(round == 0 ? members.size() : 1 + random() % members.size());
    const int root = members.front();
    if (std::ranges::count(members, comm.rank()) == 0) continue;
    std::rotate(members.begin(), std::ranges::find(members, comm.rank()), members.end());
    const MulticastGroup group(comm, members);
    expect(std::ranges::is_permutation(group.members(), members), "the members");
    Numbers data(round % 2 == 0 ? 40'000 : 3);
    make_in_every_form(
        group, [&](const auto& calls) { return calls.multicast(data, root); },
        [&] { std::iota(data.begin(), data.end(), comm.rank()); },
        [&] { expect(data == counting(data.size(), root), "multicast"); });
  }
}

/// Two groups, their communicator and its messages each have their own order.
void groups_overlap(const Communicator& comm) {
  const int last = comm.size() - 1;
  Numbers values = counting(4, 10 * comm.rank());
  const Pending early = comm.nonblocking().send(values[3], comm.rank() == last ? 0 : topocoll::no_rank);
  const MulticastGroup one(comm, counting(comm.size(), 0));
  const MulticastGroup other(comm, one.members());
  std::vector<Persistent> calls;
  calls.push_back(one.persistent().multicast(values[0], last));
  calls.push_back(other.persistent().multicast(values[1], last));
  calls.push_back(comm.persistent().bcast(values[2], last));
  if (comm.rank() % 2 == 0) std::ranges::reverse(calls);
  for (Persistent& call : calls) call.start();
  for (Persistent& call : calls) call.wait();
  expect(std::equal(values.begin(), values.begin() + 3, counting(3, 10 * last).begin()), "three calls at once");
  int message = 10 * last + 3;
  comm.receive(comm.rank() == 0 ? message = 0 : message, comm.rank() == 0 ? last : topocoll::no_rank);
  expect(message == 10 * last + 3, "a message that was under way while the groups were made");
}

/// The pretended host of each rank, or one name for all.
std::vector<std::string> host_names(const Communicator& comm) {
  const char* const path = std::getenv("TOPOCOLL_PRETEND_HOSTS");
  if (!path) return std::vector<std::string>(comm.size());
  std::ifstream file(path);
  const std::vector<std::string> in_world(std::istream_iterator<std::string>(file), {});
  std::vector<std::string> names;
  for (const int rank : comm.allgather(Communicator(MPI_COMM_WORLD).rank())) names.push_back(in_world.at(rank));
  return names;
}

void splits(const Communicator& comm) {
  const int rank = comm.rank();
  const Communicator half = comm.split(rank % 2, -rank);
  expect(half.allgather(rank) == counting(half.size(), rank + 2 * half.rank(), -2), "a split by colour and key");

  const std::vector<std::string> names = host_names(comm);
  const topocoll::Topology topology = comm.topology();
  Numbers neighbours;
  Numbers across;
  const auto seat_of = [&](int one) { return std::count(names.begin(), names.begin() + one, names[one]); };
  int nodes = 0;
  for (int other = 0; other < comm.size(); ++other) {
    if (names[other] == names[rank]) neighbours.push_back(other);
    if (seat_of(other) == seat_of(rank)) across.push_back(other);
    if (seat_of(other) == 0) expect(topology.domain_of(other, Locality::node) == nodes++, "the numbers of nodes");
    expect((topology.nearest_shared(rank, other) <= Locality::node) == (names[other] == names[rank]), "what is shared");
  }
  expect(topology.domain_count(Locality::node) == nodes && topology.domain_count(Locality::machine) == 1, "counts");
  expect(comm.split(Locality::node).allgather(rank) == neighbours, "a split by node");
  expect(comm.split_across(Locality::node).allgather(rank) == across, "a split across nodes");
}

/// More than MPICH could have at once.
void splits_are_freed(const Communicator& comm) {
  if (comm.size() > 2) return;
  for (int round = 0; round < 1100; ++round)
    expect(comm.duplicate().allreduce(1, std::plus<>{}) == comm.size(), "a sum");
}

void explanation(const Communicator& comm) {
  std::vector<double> data(1000);
  const topocoll::Explanation sum = comm.explain().allreduce(in_place, data, std::plus<>{});
  if (std::getenv("TOPOCOLL_DISABLE"))
    return expect(sum.chosen.algorithm == "native" && sum.reason == "topocoll is disabled", sum.text());
  expect(sum.chosen.algorithm != "native" && sum.candidates.size() > 1, sum.text());
  expect(std::ranges::is_sorted(sum.candidates, {}, &topocoll::Explanation::Candidate::seconds), sum.text());
  const auto ordered = comm.explain().allreduce(in_place, data, [](double a, double /*b*/) { return a; });
  expect(comm.size() < 3 || ordered.rejected.size() > sum.rejected.size(), ordered.text());
  if (std::getenv("TOPOCOLL_ALGORITHM")) {
    const auto forced = comm.explain().bcast(data, 0);
    expect(forced.chosen.algorithm.starts_with("binomial") && forced.reason == "the settings force it", forced.text());
  }
}

const Registration group_cases{{"multicast", multicast},
                               {"groups_overlap", groups_overlap},
                               {"splits", splits},
                               {"splits_are_freed", splits_are_freed},
                               {"explanation", explanation}};

}  // namespace
}  // namespace api_test
