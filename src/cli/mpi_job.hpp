#pragma once

#include <cstdlib>

#include "topology/input_error.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli {

/// Runs a subcommand's work between MPI_Init and MPI_Finalize, and gives the exit status. An InputError must leave no
/// rank waiting. Only rank 0 reports it and fails, so that the launcher does not end the job before the one message.
int in_mpi_job(const auto& work) {
  MPI_Init(nullptr, nullptr);
  const bool speaks = rank_in(MPI_COMM_WORLD) == 0;
  try {
    work();
  } catch (const InputError&) {
    MPI_Finalize();
    if (speaks) throw;
    return EXIT_SUCCESS;
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
}

}  // namespace topocoll::cli
