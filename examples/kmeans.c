/* A plain MPI program that knows nothing of topocoll: mini-batch k-means. In every step each rank sorts a few of its
 * points to the nearest centres, and the ranks sum what they found. Like most programs that are scaled out as far as
 * they go, it does little work between its collectives. */
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

enum { clusters = 8, dimensions = 32, batch = 2, steps = 200000 };

static double centres[clusters][dimensions];

static double next_random(uint64_t* state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) * 0x1p-53;
}

/* The points lie in clouds around the ends of the first axes. */
static void draw_point(uint64_t* state, double* point) {
  for (int d = 0; d < dimensions; ++d) point[d] = (next_random(state) - 0.5) / 4;
  point[(int)(next_random(state) * clusters)] += 1;
}

static int nearest_centre(const double* point, double* distance) {
  int nearest = 0;
  *distance = INFINITY;
  for (int c = 0; c < clusters; ++c) {
    double squares = 0;
    for (int d = 0; d < dimensions; ++d) squares += (point[d] - centres[c][d]) * (point[d] - centres[c][d]);
    if (squares < *distance) {
      *distance = squares;
      nearest = c;
    }
  }
  return nearest;
}

/* Moves the centres towards a batch of points from every rank. Gives the sum of the points' squared distances. */
static double step(uint64_t* state, long* members) {
  double pull[clusters][dimensions] = {{0}};
  long joined[clusters] = {0};
  double error = 0;
  for (int i = 0; i < batch; ++i) {
    double point[dimensions];
    double distance = 0;
    draw_point(state, point);
    const int c = nearest_centre(point, &distance);
    for (int d = 0; d < dimensions; ++d) pull[c][d] += point[d] - centres[c][d];
    joined[c] += 1;
    error += distance;
  }
  MPI_Allreduce(MPI_IN_PLACE, pull, clusters * dimensions, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, joined, clusters, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int c = 0; c < clusters; ++c) {
    members[c] += joined[c];
    for (int d = 0; d < dimensions && joined[c] > 0; ++d) centres[c][d] += pull[c][d] / (double)members[c];
  }
  return error;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  uint64_t state = (uint64_t)rank + 1;
  for (int c = 0; c < clusters && rank == 0; ++c) draw_point(&state, centres[c]);
  MPI_Bcast(centres, clusters * dimensions, MPI_DOUBLE, 0, MPI_COMM_WORLD);

  long members[clusters] = {0};
  double error = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < steps; ++i) error += step(&state, members);
  const double seconds = MPI_Wtime() - start;

  if (rank == 0)
    printf("mean squared distance %.9f after %d steps in %.3f s\n", error / steps / batch / ranks, steps, seconds);
  return MPI_Finalize();
}
