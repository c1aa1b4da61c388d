// Collectives beside the program's other traffic. Most of these cases fail by hanging. They need two ranks or more.
#include <algorithm>
#include <array>
#include <deque>
#include <thread>
#include <vector>

#include "case.hpp"
#include "trial.hpp"

namespace cases {
namespace {

void barrier_waits_for_each_rank() {
  for (int late = 0; late < size_of(); ++late) {
    if (rank_in() == late) sleep_for(0.05);
    double entered = now();
    MPI_Barrier(MPI_COMM_WORLD);
    const double left = now();
    MPI_Bcast(&entered, 1, MPI_DOUBLE, late, MPI_COMM_WORLD);
    require(left >= entered, "nobody leaves a barrier before rank " + std::to_string(late) + " enters");
  }
}

/// Rank 1 reaches the barrier only if rank 0, which waits in it, lets the host MPI take the message.
void receive_advances_in_a_barrier() {
  std::vector<int> data(1 << 18, rank_in());
  const int count = static_cast<int>(data.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank_in() == 0) MPI_Irecv(data.data(), count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (rank_in() == 1) {
    sleep_for(0.02);
    MPI_Ssend(data.data(), count, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(rank_in() != 0 || data.back() == 1, "rank 1's message");
}

void passive_target_advances_in_a_barrier() {
  int* exposed = nullptr;
  MPI_Win window{};
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  const int sent = 42;
  if (rank_in() == 1) {
    sleep_for(0.02);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Accumulate(&sent, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank_in() == 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    require(*exposed == sent, "rank 1's value in the window");
    MPI_Win_unlock(0, window);
  }
  MPI_Win_free(&window);
}

/// Rank 1 does its part of the collective while it sits in MPI_Recv, or rank 0 never sends.
void nonblocking_advances_in_a_receive() {
  for (const long units : {1, 1 << 20}) {
    int token = rank_in();
    Attempt sum({.collective = Collective::allreduce, .units = units, .form = Form::nonblocking});
    if (rank_in() == 1) MPI_Recv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum.finish();
    if (rank_in() == 0) MPI_Send(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
}

/// Ranks may wait for overlapping calls in any order, and make blocking calls in between.
void overlapping_calls() {
  std::vector<Attempt*> order;
  std::deque<Attempt> attempts;
  for (const Collective collective : all_collectives)
    for (const long units : {2, 30'000})
      order.push_back(&attempts.emplace_back(Trial{.collective = collective,
                                                   .units = units,
                                                   .form = Form::nonblocking,
                                                   .seed = static_cast<Word>(order.size())}));
  check_sum();
  if (rank_in() % 2) std::ranges::reverse(order);
  for (Attempt* attempt : order) attempt->finish();
}

void wildcard_receive_stays_pending() {
  int received = -1;
  MPI_Request request{};
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  for (const Collective collective : all_collectives) check({.collective = collective, .units = 1});
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  require(!done, "the program's receive takes no collective's message");
  const int mine = rank_in();
  MPI_Send(&mine, 1, MPI_INT, mine, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(received == mine, "the program's own message");
}

/// Each thread has a communicator, and neighbouring ranks use them for the first time in opposite orders.
void threads() {
  std::array<MPI_Comm, 2> comms{};
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const auto work = [&](int thread) {
    if (thread == rank_in() % 2) sleep_for(0.05);
    for (long round = 0; round < option("rounds", 6); ++round)
      for (const Collective collective : all_collectives)
        check({.collective = collective,
               .comm = comms[thread],
               .units = round % 3 ? 3 : 30'000,
               .root = static_cast<int>(round % size_of()),
               .op = round % 2 ? Operator::user_ordered : Operator::sum,
               .seed = static_cast<Word>(2 * round + thread)});
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

/// The MPI's own file layer makes collective calls, which may come back to the interposer.
void collective_file_access() {
  const int mine = 100 + rank_in();
  MPI_File file{};
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  require(MPI_File_open(MPI_COMM_WORLD, "ranks.dat", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS, "an open file");
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_at_all(file, rank_in(), &mine, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
  std::vector<int> all(size_of());
  MPI_File_read_at_all(file, 0, all.data(), size_of(), MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  for (int rank = 0; rank < size_of(); ++rank) require(all[rank] == 100 + rank, "every rank's number in the file");
}

const Registration progress_cases{
    {"barrier_waits_for_each_rank", barrier_waits_for_each_rank},
    {"receive_advances_in_a_barrier", receive_advances_in_a_barrier},
    {"passive_target_advances_in_a_barrier", passive_target_advances_in_a_barrier},
    {"nonblocking_advances_in_a_receive", nonblocking_advances_in_a_receive},
    {"overlapping_calls", overlapping_calls},
    {"wildcard_receive_stays_pending", wildcard_receive_stays_pending},
    {"threads", threads},
    {"collective_file_access", collective_file_access},
};

}  // namespace
}  // namespace cases
