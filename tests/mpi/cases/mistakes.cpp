// Programs that are wrong.
#include <array>
#include <csignal>
#include <cstdio>
#include <vector>

#include "case.hpp"

namespace cases {
namespace {

struct Arguments {
  MPI_Comm comm;
  void* in;
  void* out;
  int count = 2;
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Op op = MPI_SUM;
  int root = 0;
};

MPI_Comm subject = MPI_COMM_NULL;
std::string handlers_called;

void note_handler(MPI_Comm* comm, int* /*code*/, ...) { handlers_called += *comm == subject ? " own" : " other"; }

/// Calls every collective, and prints the error class and on whose communicator a handler ran.
void print_outcomes(const char* mistake, const Arguments& a) {
  const auto print = [&](const char* collective, int code) {
    int error_class = 0;
    MPI_Error_class(code, &error_class);
    if (rank_in() == 0)
      std::printf("%s, %s: class %d, handlers:%s\n", mistake, collective, error_class, handlers_called.c_str());
    handlers_called.clear();
  };
  const std::array counts{a.count, a.count};
  const std::array offsets{0, 16};
  const std::array types{a.type, a.type};
  const int* const n = counts.data();
  const int* const at = offsets.data();
  print("barrier", MPI_Barrier(a.comm));
  print("bcast", MPI_Bcast(a.in, a.count, a.type, a.root, a.comm));
  print("gather", MPI_Gather(a.in, a.count, a.type, a.out, a.count, a.type, a.root, a.comm));
  print("gatherv", MPI_Gatherv(a.in, a.count, a.type, a.out, n, at, a.type, a.root, a.comm));
  print("scatter", MPI_Scatter(a.in, a.count, a.type, a.out, a.count, a.type, a.root, a.comm));
  print("scatterv", MPI_Scatterv(a.in, n, at, a.type, a.out, a.count, a.type, a.root, a.comm));
  if (a.comm == MPI_COMM_NULL) return;  // Open MPI 4.1 crashes on it in the next
  print("allgather", MPI_Allgather(a.in, a.count, a.type, a.out, a.count, a.type, a.comm));
  print("allgatherv", MPI_Allgatherv(a.in, a.count, a.type, a.out, n, at, a.type, a.comm));
  print("alltoall", MPI_Alltoall(a.in, a.count, a.type, a.out, a.count, a.type, a.comm));
  print("alltoallv", MPI_Alltoallv(a.in, n, at, a.type, a.out, n, at, a.type, a.comm));
  print("alltoallw", MPI_Alltoallw(a.in, n, at, types.data(), a.out, n, at, types.data(), a.comm));
#ifdef MPICH
  // MPICH 4.0 does not check a reduction's count, nor 5.0 its datatype, and they crash.
  if (a.count < 0 || (MPICH_NUMVERSION >= 50000000 && a.type == MPI_DATATYPE_NULL)) return;
#endif
  print("reduce", MPI_Reduce(a.in, a.out, a.count, a.type, a.op, a.root, a.comm));
  print("allreduce", MPI_Allreduce(a.in, a.out, a.count, a.type, a.op, a.comm));
  print("reduce_scatter_block", MPI_Reduce_scatter_block(a.in, a.out, a.count, a.type, a.op, a.comm));
  print("reduce_scatter", MPI_Reduce_scatter(a.in, a.out, n, a.type, a.op, a.comm));
  print("scan", MPI_Scan(a.in, a.out, a.count, a.type, a.op, a.comm));
  print("exscan", MPI_Exscan(a.in, a.out, a.count, a.type, a.op, a.comm));
}

/// For comparing with a job that topocoll stays out of. Takes one rank or two.
void print_errors() {
  MPI_Errhandler handler{};
  MPI_Comm_create_errhandler(note_handler, &handler);
  MPI_Comm_dup(MPI_COMM_WORLD, &subject);
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF, subject}) MPI_Comm_set_errhandler(comm, handler);
  MPI_Datatype uncommitted{};
  MPI_Type_contiguous(1, MPI_DOUBLE, &uncommitted);

  std::array<double, 64> input{};
  std::array<double, 64> output{};
  void* const in = input.data();
  void* const out = output.data();
  print_outcomes("no mistake", {subject, in, out});
  print_outcomes("null communicator", {MPI_COMM_NULL, in, out});
  print_outcomes("negative count", {.comm = subject, .in = in, .out = out, .count = -1});
  print_outcomes("null datatype", {.comm = subject, .in = in, .out = out, .type = MPI_DATATYPE_NULL});
  print_outcomes("null operator", {.comm = subject, .in = in, .out = out, .op = MPI_OP_NULL});
  print_outcomes("bitwise and of doubles", {.comm = subject, .in = in, .out = out, .op = MPI_BAND});
  print_outcomes("MAXLOC of doubles", {.comm = subject, .in = in, .out = out, .op = MPI_MAXLOC});
  print_outcomes("root too high", {.comm = subject, .in = in, .out = out, .root = size_of()});
  print_outcomes("negative root", {.comm = subject, .in = in, .out = out, .root = -7});
  print_outcomes("nothing, to a bad root", {.comm = subject, .in = in, .out = out, .count = 0, .root = size_of()});
  // Only a root sees these, and would leave the others waiting.
  if (size_of() == 1) {
    print_outcomes("uncommitted datatype", {.comm = subject, .in = in, .out = out, .type = uncommitted});
    print_outcomes("in place on both sides", {subject, MPI_IN_PLACE, MPI_IN_PLACE});
  }
  print_outcomes("no mistake again", {subject, in, out});
}

void truncated_message() {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  std::vector<int> data(8, rank_in());
  int error_class = 0;
  MPI_Error_class(MPI_Bcast(data.data(), rank_in() == 0 ? 8 : 4, MPI_INT, 0, MPI_COMM_WORLD), &error_class);
  require(rank_in() == 0 || error_class == MPI_ERR_TRUNCATE, "MPI_ERR_TRUNCATE");
  require(data[4] == rank_in(), "nothing is written past the buffer");
}

void last_rank_has_another_root() {
  int value = 0;
  check_sum();
  MPI_Bcast(&value, 1, MPI_INT, rank_in() == size_of() - 1 ? 1 : 0, MPI_COMM_WORLD);
}

void last_rank_is_late() {
  check_sum();
  if (rank_in() == size_of() - 1) sleep_for(2.5);
  check_sum();
}

void last_rank_is_killed() {
  check_sum();
  if (rank_in() == size_of() - 1) std::raise(SIGKILL);
  check_sum();
}

const Registration mistake_cases{
    {"print_errors", print_errors},
    {"truncated_message", truncated_message},
    {"last_rank_has_another_root", last_rank_has_another_root},
    {"last_rank_is_late", last_rank_is_late},
    {"last_rank_is_killed", last_rank_is_killed},
};

}  // namespace
}  // namespace cases
