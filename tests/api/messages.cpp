#include <algorithm>
#include <numeric>
#include <random>

#include "case.hpp"

namespace api_test {
namespace {

/// On either side of the sizes at which shared memory and the host MPIs change their protocols.
const std::vector<std::size_t> message_sizes{0, 1, 15, 600, 3000, 20'000, 70'000, 1'200'000};

int next_rank(const Communicator& comm) { return (comm.rank() + 1) % comm.size(); }
int previous_rank(const Communicator& comm) { return (comm.rank() + comm.size() - 1) % comm.size(); }

/// All ranks send first, which only a group can do.
void ring(const Communicator& comm) {
  for (const std::size_t count : message_sizes) {
    const Numbers mine = counting(count, comm.rank());
    const Numbers expected = counting(count, previous_rank(comm));
    Numbers theirs(count);
    int sum = 0;
    const auto shift = [&](const auto& calls) {
      return calls.grouped([&](const auto& group) {
        group.send(mine, next_rank(comm));
        group.send(mine, topocoll::no_rank);
        if (count % 200 == 0) group.allreduce(in_place, sum, std::plus<>{});
        group.receive(theirs, previous_rank(comm));
      });
    };
    make_in_every_form(
        comm, shift, [&] { std::ranges::fill(theirs, sum = 1); },
        [&] { expect(theirs == expected && sum == (count % 200 == 0 ? comm.size() : 1), "a shift"); });
  }
}

/// Seeded messages between all pairs, more than a mailbox holds. Each end picks its own form, and collectives cut in.
void message_order(const Communicator& comm) {
  std::mt19937 common(comm.size());
  std::mt19937 own(comm.rank());
  std::vector<std::pair<Numbers, Pending>> under_way;
  std::vector<std::pair<std::size_t, int>> arrivals;
  for (int message = 0; comm.size() > 1 && message < 500; ++message) {
    const int from = static_cast<int>(common() % comm.size());
    const int to = static_cast<int>((from + 1 + common() % (comm.size() - 1)) % comm.size());
    const std::size_t count = message_sizes[common() % (message % 10 == 0 ? 7 : 4)];
    if (message % 100 == 50) expect(comm.allreduce(1, std::plus<>{}) == comm.size(), "a sum among messages");
    if (comm.rank() != from && comm.rank() != to) continue;
    auto& [data, pending] = under_way.emplace_back(counting(count, comm.rank() == from ? message : -1), Pending());
    if (comm.rank() == to) arrivals.emplace_back(under_way.size() - 1, message);
    if (own() % 20 == 0)
      comm.rank() == from ? comm.send(data, to) : comm.receive(data, from);
    else
      pending = comm.rank() == from ? comm.nonblocking().send(data, to) : comm.nonblocking().receive(data, from);
  }
  for (std::size_t call = under_way.size(); call-- > 0;) under_way[call].second.wait();
  for (const auto& [call, message] : arrivals)
    expect(under_way[call].first == counting(under_way[call].first.size(), message), "a message");
}

void no_stolen_messages(const Communicator& comm) {
  int plain = -1;
  int ours = -1;
  MPI_Request wildcard = MPI_REQUEST_NULL;
  MPI_Irecv(&plain, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm.handle(), &wildcard);
  const Communicator twin = comm.duplicate();
  const Numbers values{1, 2, 3};
  Pending on_twin = twin.nonblocking().send(values[0], next_rank(comm));
  Pending sent = comm.nonblocking().send(values[1], next_rank(comm));
  Communicator(comm.handle()).receive(ours, previous_rank(comm));
  expect(ours == 2, "a message, through another Communicator of the same handle");

  Pending waiting = comm.nonblocking().receive(ours, previous_rank(comm));
  MPI_Send(&values[2], 1, MPI_INT, next_rank(comm), 1, comm.handle());
  MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  expect(plain == 3 && !waiting.test(), "MPI's message goes to MPI's receive");
  comm.barrier();
  comm.send(values[0], next_rank(comm));
  waiting.wait();
  twin.receive(plain, previous_rank(comm));
  expect(ours == 1 && plain == 1, "the messages that waited");
}

/// One rank sits in the host MPI until another has finished the call, so the call must advance from there.
void progress_within_mpi(const Communicator& comm) {
  if (comm.size() == 1) return;
  const int rank = comm.rank();
  const auto finish_in_turn = [&](Pending pending, int first) {
    int token = 0;
    if (rank == 1 - first) MPI_Recv(&token, 1, MPI_INT, first, 0, comm.handle(), MPI_STATUS_IGNORE);
    pending.wait();
    if (rank == first) MPI_Send(&token, 1, MPI_INT, 1 - first, 0, comm.handle());
  };
  const topocoll::MulticastGroup all(comm, counting(comm.size(), 0));
  const auto calls = comm.nonblocking();
  for (const int first : {0, 1})
    for (const std::size_t count : {1, 1'500'000}) {
      Numbers data(count, 1);
      finish_in_turn(calls.allreduce(in_place, data, [zero = 0](int a, int b) { return a + b + zero; }), first);
      expect(data.back() == comm.size(), "allreduce");
      data.back() = rank;
      finish_in_turn(all.nonblocking().multicast(data, 1), first);
      expect(data.back() == 1, "multicast");
      data.back() = rank;
      finish_in_turn(rank == 0 ? calls.send(data, 1) : calls.receive(data, rank == 1 ? 0 : topocoll::no_rank), first);
      expect(data.back() == (rank == 1 ? 0 : rank), "send");
    }
}

/// The other way round: MPI's messages advance while a rank waits for ours.
void progress_of_mpi(const Communicator& comm) {
  Numbers data(300'000, comm.rank());
  MPI_Request request = MPI_REQUEST_NULL;
  int token = 0;
  if (comm.rank() == 0 && comm.size() > 1) {
    MPI_Irecv(data.data(), static_cast<int>(data.size()), MPI_INT, 1, 0, comm.handle(), &request);
    comm.receive(token, 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(data.back() == 1, "MPI's message");
  } else if (comm.rank() == 1) {
    MPI_Ssend(data.data(), static_cast<int>(data.size()), MPI_INT, 0, 0, comm.handle());
    comm.send(token, 0);
  }
}

void threads(const Communicator& comm) {
  const auto work = [](const Communicator& own, int step) {
    for (int round = 0; round < 20; ++round) {
      const Numbers mine(round % 5 == 0 ? 20'000 : 2, step);
      Numbers theirs(mine.size());
      Numbers sums(mine.size());
      const Pending sum = own.nonblocking().allreduce(mine, sums, [step](int a, int b) { return a + b - step; });
      const Pending sent = own.nonblocking().send(mine, next_rank(own));
      own.receive(theirs, previous_rank(own));
      expect(theirs == mine && own.allreduce(step, topocoll::Max{}) == step, "a thread's calls");
    }
  };
  const Communicator first = comm.duplicate();
  const std::jthread other(work, comm.duplicate(), 2);
  work(first, 1);
}

const Registration message_cases{{"ring", ring},
                                 {"message_order", message_order},
                                 {"no_stolen_messages", no_stolen_messages},
                                 {"progress_within_mpi", progress_within_mpi},
                                 {"progress_of_mpi", progress_of_mpi},
                                 {"threads", threads, When::named}};

}  // namespace
}  // namespace api_test
