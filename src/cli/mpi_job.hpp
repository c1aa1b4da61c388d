#pragma once

#include <cstdlib>

#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli {

/// MPI has not started, so only the launcher can tell.
inline bool is_one_of_several_ranks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SMPI_GLOBAL_SIZE"})
    if (const char* const size = std::getenv(variable)) return parse_number(size) > 1U;
  return false;
}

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
