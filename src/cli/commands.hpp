#pragma once

#include "cli/command.hpp"

namespace topocoll::cli {

// Each subcommand's file includes this one and defines `Command NAME_command()`.
Command run_command();
Command topology_command();
Command algorithms_command();
Command verify_command();
Command explain_command();
Command bench_command();
Command calibrate_command();
Command tune_command();
Command report_command();
Command replay_command();

inline std::vector<Command> all_commands() {
  return {
      // in the order of --help
      run_command(),    report_command(),  replay_command(), topology_command(),  algorithms_command(),
      verify_command(), explain_command(), bench_command(),  calibrate_command(), tune_command(),
  };
}

}  // namespace topocoll::cli
