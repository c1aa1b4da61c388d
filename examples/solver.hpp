// What the two solvers share. Both work on a square grid, of which each rank has some rows.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "processor.hpp"

struct Grid {
  std::size_t side;
  int rank;
  int ranks;

  std::size_t first_row_of(int owner) const { return side * owner / ranks; }
  std::size_t rows_of(int owner) const { return first_row_of(owner + 1) - first_row_of(owner); }
};

/// The main function of `PROGRAM [SIDE]`. It fails unless the solver reaches the known solution.
template <class Solver>
int solve_and_check(int argc, char** argv) {
  constexpr int steps_between_looks = 10;
  constexpr double small_residual = 1e-11;
  constexpr double small_error = 1e-6;

  MPI_Init(&argc, &argv);
  bool is_right = false;
  try {
    const topocoll::Communicator world(MPI_COMM_WORLD);
    const long side = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 64;
    if (side < world.size() || side > 10'000)
      throw std::invalid_argument("SIDE must be from the ranks' count to 10000");
    const Processor processor(world);
    const auto calls = processor.calls(world);
    Solver solver(processor, {static_cast<std::size_t>(side), world.rank(), world.size()});

    long steps = 0;
    do {
      for (int step = 0; step < steps_between_looks; ++step, ++steps) solver.step(calls);
    } while (solver.residual() > small_residual && steps < 100 * side * side);

    const double error = world.allreduce(solver.largest_own_error(), topocoll::Max{});
    is_right = error < small_error && solver.residual() <= small_residual;
    if (world.rank() == 0)
      std::printf("%ld steps, largest error %.1e: %s\n", steps, error, is_right ? "right" : "WRONG");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
