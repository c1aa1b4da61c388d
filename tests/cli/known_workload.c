// Usage: known_workload TURNS [LATE_MS [SIZES]]. Its calls are known, so that tests can check what is said of them.
// In each turn: an allreduce of 8 bytes, to which the last rank comes late; a broadcast of 1000 bytes among the even
// and among the odd ranks; and an alltoallv of 4 (rank + 1) bytes for each rank. Then so many broadcasts of new sizes.
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

enum { most_ranks = 16, most_bytes = 1 << 20 };
static char in[most_bytes], out[most_bytes];

static int argument(int argc, char** argv, int index) { return index < argc ? (int)strtol(argv[index], NULL, 10) : 0; }

static void exchange(int rank, int ranks) {
  int sends[most_ranks];
  int receives[most_ranks];
  int places[most_ranks];
  for (int peer = 0; peer < ranks; ++peer) {
    sends[peer] = rank + 1;
    receives[peer] = peer + 1;
    places[peer] = peer * most_ranks;
  }
  MPI_Alltoallv(in, sends, places, MPI_INT, out, receives, places, MPI_INT, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  MPI_Comm_set_name(half, "</td><script>alert('&amp;')</script>\033[2J");
  for (int turn = 0; turn < argument(argc, argv, 1); ++turn) {
    if (rank == ranks - 1 && argument(argc, argv, 2) > 0) usleep(1000 * argument(argc, argv, 2));
    MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(out, 1000, MPI_CHAR, 0, half);
    exchange(rank, ranks);
  }
  for (int size = 0; size < argument(argc, argv, 3); ++size) MPI_Bcast(out, size, MPI_CHAR, 0, MPI_COMM_WORLD);
  return MPI_Finalize();
}
