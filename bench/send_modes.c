// Times an exchange between two ranks in each of MPI's ways to send, after Chan, Heimlich, Purkayastha and van de
// Geijn. It uses plain MPI. Usage: mpirun -n 2 send_modes BYTES...
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum Mode { EARLY, LATE, READY, SYNCHRONOUS, PERSISTENT, MODES };
static const char* const mode_names[MODES] = {"early", "late", "ready", "synchronous", "persistent"};
enum { BATCHES = 21 };

static int peer;

static void receive(char* buffer, int bytes, MPI_Request* request) {
  MPI_Irecv(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, request);
}

static void send(enum Mode mode, const char* buffer, int bytes, MPI_Request* request) {
  if (mode == READY)
    MPI_Irsend(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, request);
  else if (mode == SYNCHRONOUS)
    MPI_Issend(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, request);
  else
    MPI_Isend(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, request);
}

// Each receive is posted a round ahead, so the peer's message of one round proves it ready for the next.
static void exchange_early(enum Mode mode, char* buffers[3], int bytes, int rounds) {
  MPI_Request receives[2];
  receive(buffers[0], bytes, &receives[0]);
  for (int round = 0; round < rounds; ++round) {
    MPI_Request sent;
    if (round + 1 < rounds) receive(buffers[(round + 1) % 2], bytes, &receives[(round + 1) % 2]);
    send(round == 0 && mode == READY ? EARLY : mode, buffers[2], bytes, &sent);
    MPI_Wait(&receives[round % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
  }
}

// Each receive is posted once the message has come.
static void exchange_late(char* buffers[3], int bytes, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    MPI_Request requests[2];
    send(LATE, buffers[2], bytes, &requests[0]);
    MPI_Probe(peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    receive(buffers[round % 2], bytes, &requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  }
}

// The same order as exchange_early.
static void exchange_persistently(char* buffers[3], int bytes, int rounds) {
  MPI_Request requests[3];
  for (int index = 0; index < 2; ++index)
    MPI_Recv_init(buffers[index], bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[index]);
  MPI_Send_init(buffers[2], bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Start(&requests[0]);
  for (int round = 0; round < rounds; ++round) {
    if (round + 1 < rounds) MPI_Start(&requests[(round + 1) % 2]);
    MPI_Start(&requests[2]);
    MPI_Wait(&requests[round % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
  }
  for (int index = 0; index < 3; ++index) MPI_Request_free(&requests[index]);
}

static double seconds_per_round(enum Mode mode, char* buffers[3], int bytes) {
  const int rounds = 20 + (4 << 20) / (bytes + 8192);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  if (mode == LATE)
    exchange_late(buffers, bytes, rounds);
  else if (mode == PERSISTENT)
    exchange_persistently(buffers, bytes, rounds);
  else
    exchange_early(mode, buffers, bytes, rounds);
  return (MPI_Wtime() - start) / rounds;
}

static int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double* values) {
  qsort(values, BATCHES, sizeof *values, by_value);
  return values[BATCHES / 2];
}

// The modes take turns, and each is compared with the early receives of its own batch, since a machine's pace drifts.
static void compare_modes(int bytes, int prints) {
  char* buffers[3] = {calloc(bytes + 1, 1), calloc(bytes + 1, 1), calloc(bytes + 1, 1)};
  double results[MODES][BATCHES];
  for (int batch = 0; batch < BATCHES; ++batch)
    for (enum Mode mode = EARLY; mode < MODES; ++mode)
      results[mode][batch] =
          seconds_per_round(mode, buffers, bytes) / (mode == EARLY ? 1e-6 : 1e-6 * results[EARLY][batch]);
  if (prints) {
    printf("%9d  %s %.2f us", bytes, mode_names[EARLY], median(results[EARLY]));
    for (enum Mode mode = LATE; mode < MODES; ++mode) printf("  %s x%.2f", mode_names[mode], median(results[mode]));
    printf("\n");
  }
  for (int index = 0; index < 3; ++index) free(buffers[index]);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks != 2 || argc < 2) {
    if (rank == 0) fprintf(stderr, "usage: mpirun -n 2 %s BYTES...\n", argv[0]);
    MPI_Finalize();
    return 2;
  }
  peer = 1 - rank;
  for (int argument = 1; argument < argc; ++argument) compare_modes(abs(atoi(argv[argument])), rank == 0);
  return MPI_Finalize();
}
