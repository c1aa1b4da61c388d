#pragma once

#include "cli/command.hpp"

namespace topocoll::cli {

// Each subcommand's file defines `Command NAME_command()`.

inline std::vector<Command> all_commands() {
  return {
      // in the order of --help
  };
}

}  // namespace topocoll::cli
