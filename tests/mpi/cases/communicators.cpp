#include <array>
#include <vector>

#include <malloc.h>

#include "case.hpp"
#include "trial.hpp"

namespace cases {
namespace {

/// MPICH has 2,048 ids for communicators, so a library that duplicates each of the program's runs out.
void many_live_communicators() {
  std::vector<MPI_Comm> comms(1500);
  for (MPI_Comm& comm : comms) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    check_sum(comm);
  }
  for (MPI_Comm& comm : comms) {
    check_sum(comm);
    MPI_Comm_free(&comm);
  }
}

void dup_use_and_free(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    MPI_Comm comm{};
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    check_sum(comm);
    MPI_Comm_free(&comm);
  }
}

long heap_bytes() { return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd); }

void short_lived_communicators() {
  dup_use_and_free(1000);
  const long before = heap_bytes();
  dup_use_and_free(9000);
  const long growth = heap_bytes() - before;
  require(growth < 256L * 1024, "a steady heap, not " + std::to_string(growth) + " bytes more");
}

/// Both MPIs give a freed handle to the next communicator, which here has other ranks, or the same in another order.
void reused_handles() {
  for (int round = 0; round < 6; ++round) {
    MPI_Comm comm{};
    MPI_Comm_split(MPI_COMM_WORLD, rank_in() % (round % 3 + 1), round % 2 ? -rank_in() : rank_in(), &comm);
    check({.collective = Collective::allgather, .comm = comm});
    check({.collective = Collective::scan, .comm = comm, .op = Operator::user_ordered});
    MPI_Comm_free(&comm);
  }
}

void every_constructor() {
  MPI_Group group{};
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  const int size = size_of();
  const int periodic = 1;
  const int next = (rank_in() + 1) % size;
  const int previous = (rank_in() + size - 1) % size;
  const int weight = 1;
  std::array<MPI_Comm, 7> comms{};
  MPI_Request request{};
  MPI_Comm_idup(MPI_COMM_WORLD, comms.data(), &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &comms[1]);
  MPI_Comm_create(MPI_COMM_WORLD, group, &comms[2]);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[3]);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank_in(), MPI_INFO_NULL, &comms[4]);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 1, &comms[5]);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, &weight, 1, &next, &weight, MPI_INFO_NULL, 0, &comms[6]);
  for (MPI_Comm& comm : comms) {
    check({.collective = Collective::alltoall, .comm = comm});
    MPI_Comm_free(&comm);
  }
  MPI_Group_free(&group);
}

/// The host MPI serves the intercommunicator, and topocoll the communicator merged from it.
void intercommunicator() {
  const int side = rank_in() % 2;
  MPI_Comm half{};
  MPI_Comm between{};
  MPI_Comm merged{};
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 0, &between);
  const int one = 1;
  int remote_ranks = 0;
  MPI_Allreduce(&one, &remote_ranks, 1, MPI_INT, MPI_SUM, between);
  require(remote_ranks == size_of() - size_of(half), "a sum over the other side");
  MPI_Intercomm_merge(between, side, &merged);
  for (const Collective collective : all_collectives) check({.collective = collective, .comm = merged});
  for (MPI_Comm comm : {half, between, merged}) MPI_Comm_free(&comm);
}

/// Libraries clean up in such a callback, which runs inside MPI_Finalize while all of MPI still works.
void collective_at_finalize() {
  const auto callback = [](MPI_Comm, int, void*, void*) {
    check_sum();
    check({.collective = Collective::allgather, .units = 10'000});
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

void collective_while_freeing() {
  const auto callback = [](MPI_Comm comm, int, void*, void*) {
    check_sum(comm);
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr);
  MPI_Comm comm{};
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_attr(comm, key, nullptr);
  check_sum(comm);
  MPI_Comm_free(&comm);
  MPI_Comm_free_keyval(&key);
  reused_handles();
}

/// Not portable, but the host MPIs let the root of a short broadcast run on, in a communicator's first call too.
void root_runs_ahead_in_a_first_call() {
  MPI_Comm duplicate{};
  MPI_Comm_dup(MPI_COMM_WORLD, &duplicate);
  for (MPI_Comm comm : {MPI_COMM_WORLD, duplicate}) {
    int value = rank_in() + 7;
    if (rank_in() == 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Bcast(&value, 1, MPI_INT, 0, comm);
    if (rank_in() == 0) MPI_Send(nullptr, 0, MPI_INT, 1, 0, comm);
    require(value == 7, "the root's value");
  }
  MPI_Comm_free(&duplicate);
}

const Registration communicator_cases{
    {"root_runs_ahead_in_a_first_call", root_runs_ahead_in_a_first_call},
    {"many_live_communicators", many_live_communicators},
    {"short_lived_communicators", short_lived_communicators},
    {"reused_handles", reused_handles},
    {"every_constructor", every_constructor},
    {"intercommunicator", intercommunicator},
    {"collective_while_freeing", collective_while_freeing},
    {"collective_at_finalize", collective_at_finalize},
};

}  // namespace
}  // namespace cases
