#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/launcher.hpp"
#include "cli/nic_binding.hpp"
#include "cli/run_program.hpp"
#include "topology/input_error.hpp"
#include "transport/installation.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

struct RunOptions {
  std::string config, topology, pretend_hosts, report, record, algorithm, gpu_memory, gpu_backend, watchdog;
  std::vector<std::string> command;
  bool reproducible = false, check = false, disable = false, nearest_nic = false;
};

void export_settings(const RunOptions& options) {
  const auto set = [](const char* variable, const std::string& value) {
    if (!value.empty()) setenv(variable, value.c_str(), 1);
  };
  // The program may change its folder before it starts MPI.
  const auto set_path = [&](const char* variable, const std::string& path) {
    if (!path.empty()) set(variable, std::filesystem::absolute(path));
  };
  set_path("TOPOCOLL_CONFIG", options.config);
  set_path("TOPOCOLL_TOPOLOGY", options.topology);
  set_path("TOPOCOLL_PRETEND_HOSTS", options.pretend_hosts);
  set_path("TOPOCOLL_REPORT", options.report);
  set_path("TOPOCOLL_RECORD", options.record);
  set("TOPOCOLL_ALGORITHM", options.algorithm);
  set("TOPOCOLL_GPU_MEMORY", options.gpu_memory);
  set("TOPOCOLL_GPU_BACKEND", options.gpu_backend);
  set("TOPOCOLL_WATCHDOG", options.watchdog);
  if (options.reproducible) set("TOPOCOLL_REPRODUCIBLE", "1");
  if (options.check) set("TOPOCOLL_CHECK", "1");
  if (options.disable) set("TOPOCOLL_DISABLE", "1");
}

// We go last: a sanitizer must be first, and a profiler's calls to PMPI_X still reach us.
void preload_interposer() {
  const std::string interposer = module_file("pmpi");
  if (!std::filesystem::exists(interposer))
    throw InputError(fmt::format("the interposer {} is missing from this installation", interposer));
  if (interposer.find_first_of(" :") != std::string::npos)
    throw InputError(
        fmt::format("LD_PRELOAD cannot hold '{}': install topocoll in a path without blanks or colons", interposer));
  const char* const earlier = std::getenv("LD_PRELOAD");
  setenv("LD_PRELOAD", (earlier && *earlier ? fmt::format("{}:{}", earlier, interposer) : interposer).c_str(), 1);
}

[[noreturn]] void start_program(RunOptions& options) {
  if (simulated) throw InputError("nothing can be preloaded in a simulation: link the program with topocoll-pmpi.pc");
  std::vector<std::string>& command = options.command;
  if (!command.empty() && command[0] == "--") command.erase(command.begin());
  if (command.empty()) throw InputError("name a program: topocoll run [options] PROGRAM [its arguments]");
  if (command[0].starts_with('-'))
    throw InputError(fmt::format("run has no option {}; see topocoll run --help", command[0]));

  const std::string program = find_program(command[0]);
  require_our_mpi(program);
  export_settings(options);
  if (options.nearest_nic) bind_to_nearest_nic();
  preload_interposer();
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(program.c_str(), arguments.data());
  throw InputError(fmt::format("cannot start {}: {}", program, std::strerror(errno)));
}

int run_with_interposer(RunOptions& options) {
  try {
    start_program(options);
  } catch (const InputError& error) {
    return fail_before_mpi(error.what());
  }
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  return {
      .name = "run",
      .summary = "Start an MPI program with topocoll's collectives: mpirun ... topocoll run [options] PROGRAM ...",
      .options =
          {
              {"--config", &options->config, "A TOML file of settings (TOPOCOLL_CONFIG)"},
              {"--topology", &options->topology, "A file that places hosts in the network (TOPOCOLL_TOPOLOGY)"},
              {"--pretend-hosts", &options->pretend_hosts,
               "A file with a host name for each rank (TOPOCOLL_PRETEND_HOSTS)"},
              {"--algorithm", &options->algorithm,
               "Force choices, as in bcast=glf,allreduce=native (TOPOCOLL_ALGORITHM)"},
              {"--report", &options->report, "Write a JSON report of the job's calls to this file (TOPOCOLL_REPORT)"},
              {"--record", &options->record,
               "Save the sequence of its collectives, for replay and tune (TOPOCOLL_RECORD)"},
              {"--reproducible", &options->reproducible,
               "Give sums the same bits on every placement (TOPOCOLL_REPRODUCIBLE)"},
              {"--gpu-memory", &options->gpu_memory,
               "Whether buffers may be on a GPU: yes, no or auto (TOPOCOLL_GPU_MEMORY)"},
              {"--gpu-backend", &options->gpu_backend,
               "Serve calls on GPU memory, with auto or a list of back ends (TOPOCOLL_GPU_BACKEND)"},
              {"--nearest-nic", &options->nearest_nic, "Have an MPI on UCX use the NIC nearest to each rank's GPU"},
              {"--check", &options->check, "Name the ranks whose calls disagree (TOPOCOLL_CHECK)"},
              {"--watchdog", &options->watchdog,
               "After this many seconds in a call, say who waits for whom (TOPOCOLL_WATCHDOG)"},
              {"--disable", &options->disable, "Hand every call to the host MPI (TOPOCOLL_DISABLE)"},
          },
      .run = [options] { return run_with_interposer(*options); },
      .rest = &options->command,
  };
}

}  // namespace topocoll::cli
