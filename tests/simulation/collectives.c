// A plain MPI program that checks its own results. Usage: collectives [--lean] WORDS_PER_RANK...
// --lean leaves out the calls whose buffers grow with the number of ranks.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks, root, faults;
static long *in, *out;

static long word(long of_rank, long index) { return of_rank * 1000003 + index + 1; }
static long sum(long first_ranks, long index) {
  return first_ranks * (word(0, index) + word(first_ranks - 1, index)) / 2;
}

// Compares `count` words of the output with an expression in i, and clears them.
#define EXPECT(name, count, value)            \
  for (long i = 0; i < (count); out[i++] = 0) \
    if (out[i] != (value) && faults++ == 0) printf("%s is wrong on rank %d\n", name, rank)

static void keep_left(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  memcpy(right, left, *count * sizeof(long));
}

static void check_vectors(int n) {
  if (rank == root) memcpy(out, in, n * sizeof *in);
  MPI_Bcast(out, n, MPI_LONG, root, MPI_COMM_WORLD);
  EXPECT("bcast", n, word(root, i));
  MPI_Reduce(in, out, n, MPI_LONG, MPI_SUM, root, MPI_COMM_WORLD);
  EXPECT("reduce", rank == root ? n : 0, sum(ranks, i));
  MPI_Allreduce(in, out, n, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  EXPECT("allreduce", n, sum(ranks, i));
  MPI_Scan(in, out, n, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  EXPECT("scan", n, sum(rank + 1, i));
  MPI_Barrier(MPI_COMM_WORLD);
}

static void check_blocks(int n) {
  const long all = (long)n * ranks;
  const long own = (long)n * rank;
  MPI_Reduce_scatter_block(in, out, n, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  EXPECT("reduce_scatter_block", n, sum(ranks, own + i));
  MPI_Allgather(in, n, MPI_LONG, out, n, MPI_LONG, MPI_COMM_WORLD);
  EXPECT("allgather", all, word(i / n, i % n));
  MPI_Alltoall(in, n, MPI_LONG, out, n, MPI_LONG, MPI_COMM_WORLD);
  EXPECT("alltoall", all, word(i / n, own + i % n));
  MPI_Gather(in, n, MPI_LONG, out, n, MPI_LONG, root, MPI_COMM_WORLD);
  EXPECT("gather", rank == root ? all : 0, word(i / n, i % n));
  MPI_Scatter(in, n, MPI_LONG, out, n, MPI_LONG, root, MPI_COMM_WORLD);
  EXPECT("scatter", n, word(root, own + i));
}

// Among the ranks of one parity, in reverse, the first operand is that of the last of them.
static void check_operand_order(int n) {
  MPI_Comm half;
  MPI_Op op;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  MPI_Op_create(keep_left, 0, &op);
  MPI_Allreduce(in, out, n, MPI_LONG, op, half);
  EXPECT("an ordered allreduce", n, word(ranks - 1 - (ranks - 1 - rank) % 2, i));
  MPI_Op_free(&op);
  MPI_Comm_free(&half);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int lean = argc > 1 && strcmp(argv[1], "--lean") == 0;
  for (int argument = 1 + lean; argument < argc; ++argument) {
    const int n = atoi(argv[argument]);
    const int all = lean ? n : n * ranks;
    in = calloc(all, sizeof *in);
    out = calloc(all, sizeof *out);
    for (long i = 0; i < all; ++i) in[i] = word(rank, i);
    root = (root + ranks / 3 + 1) % ranks;
    check_vectors(n);
    if (!lean) check_vectors(all), check_blocks(n), check_operand_order(n);
    free(in);
    free(out);
  }
  int all_faults = 0;
  PMPI_Reduce(&faults, &all_faults, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0 && all_faults == 0) printf("all results are right on %d ranks\n", ranks);
  MPI_Finalize();
  return all_faults != 0;
}
