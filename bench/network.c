// Times single collective calls on a simulated cluster, whose ranks share one clock. It uses plain MPI.
// Usage: network CALL:BYTES...   It prints "CALL BYTES MICROSECONDS SECOND" for each, where no other
// message is sent in that second of simulated time.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, ranks;
static double start;  // of the last call

// The last operand that is not zero: associative, and not commutative.
static void keep_last(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i)
    if (((double*)right)[i] == 0) ((double*)right)[i] = ((double*)left)[i];
}

// One block in eight is 25 times as long as the others, and the mean is `block`.
static int skewed(int block, int index) { return index % 8 == 3 ? block * 25 / 4 : block / 4; }

static void call(const char* name, double* in, double* out, int words, MPI_Op ordered) {
  const MPI_Comm all = MPI_COMM_WORLD;
  const int block = words > ranks ? words / ranks : 1;
  const int root = ranks / 2;
  const int pairs = strcmp(name, "skewed_alltoallv") == 0;
  int counts[ranks], starts[ranks];
  for (int other = 0; other < ranks; ++other) {
    counts[other] = skewed(block, other + (pairs ? rank : 0));
    starts[other] = other == 0 ? 0 : starts[other - 1] + counts[other - 1];
  }
  if (strcmp(name, "bcast") == 0) MPI_Bcast(in, words, MPI_DOUBLE, root, all);
  if (strcmp(name, "reduce") == 0) MPI_Reduce(in, out, words, MPI_DOUBLE, MPI_SUM, root, all);
  if (strcmp(name, "allreduce") == 0) MPI_Allreduce(in, out, words, MPI_DOUBLE, MPI_SUM, all);
  if (strcmp(name, "allgather") == 0) MPI_Allgather(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, all);
  if (strcmp(name, "alltoall") == 0) MPI_Alltoall(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, all);
  if (strcmp(name, "reduce_scatter") == 0) MPI_Reduce_scatter_block(in, out, block, MPI_DOUBLE, MPI_SUM, all);
  if (strcmp(name, "ordered_reduce_scatter") == 0) MPI_Reduce_scatter_block(in, out, block, MPI_DOUBLE, ordered, all);
  if (strcmp(name, "skewed_allgatherv") == 0)
    MPI_Allgatherv(in, counts[rank], MPI_DOUBLE, out, counts, starts, MPI_DOUBLE, all);
  if (pairs) MPI_Alltoallv(in, counts, starts, MPI_DOUBLE, out, counts, starts, MPI_DOUBLE, all);
}

static void sleep_until_next_second(void) {
  const double now = MPI_Wtime();
  const long rest = (long)(((long)now + 1 - now) * 1e9) + 1000;  // the clock's rounding must not make it the last one
  const struct timespec span = {rest / 1000000000, rest % 1000000000};
  nanosleep(&span, NULL);
}

// All ranks start on a whole second.
static double microseconds_of(const char* name, int words, MPI_Op ordered) {
  double* in = calloc(2L * (words + 8 * ranks), sizeof *in);
  double* out = calloc(2L * (words + 8 * ranks), sizeof *out);
  sleep_until_next_second();
  start = MPI_Wtime();
  call(name, in, out, words, ordered);
  const double own = MPI_Wtime() - start;
  usleep(500000);
  sleep_until_next_second();
  double slowest = 0;
  MPI_Reduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  free(in);
  free(out);
  return slowest * 1e6;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Op ordered;
  MPI_Op_create(keep_last, 0, &ordered);
  microseconds_of("allreduce", 1, ordered);  // libraries set a communicator up in its first calls
  microseconds_of("bcast", 1, ordered);
  for (int argument = 1; argument < argc; ++argument) {
    char name[32];
    int bytes = 0;
    if (sscanf(argv[argument], "%31[^:]:%d", name, &bytes) != 2) MPI_Abort(MPI_COMM_WORLD, 2);
    const double microseconds = microseconds_of(name, bytes / (int)sizeof(double), ordered);
    if (rank == 0) printf("%s %d %.3f %d\n", name, bytes, microseconds, (int)start);
    fflush(stdout);
  }
  MPI_Op_free(&ordered);
  return MPI_Finalize();
}
