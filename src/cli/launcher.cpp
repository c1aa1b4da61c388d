#include "cli/launcher.hpp"

#include <cstdlib>
#include <initializer_list>

#include <fmt/core.h>
#include <unistd.h>

#include "topology/sources/text.hpp"

namespace topocoll::cli {
namespace {

/// Slurm's variables go last: an mpirun inside an allocation inherits them.
std::size_t number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables)
    if (const char* const value = std::getenv(variable)) return parse_number(value).value_or(0);
  return 0;
}

}  // namespace

std::size_t rank_on_its_node() {
  return number_in({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
}

bool is_one_of_several_ranks() {
  return number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SMPI_GLOBAL_SIZE"}) > 1;
}

bool is_first_rank() { return number_in({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"}) == 0; }

// The launcher ends the job when a rank fails. So the first rank speaks at once, and another node only if it is still
// there later, as when it alone lacks the program. The rest outwait both.
int fail_before_mpi(std::string_view message) {
  constexpr unsigned seconds_to_end_a_job = 3;
  if (!is_first_rank()) sleep(seconds_to_end_a_job);
  if (is_first_rank() || rank_on_its_node() == 0)
    fmt::print(stderr, "topocoll: {}\n", message);
  else
    sleep(1);
  return EXIT_FAILURE;
}

}  // namespace topocoll::cli
