#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/launcher.hpp"
#include "cli/manual.hpp"
#include "runtime/version.hpp"
#include "topology/spelling.hpp"

namespace topocoll::cli {
namespace {

CLI::Option* declare(CLI::App& parser, const Option& option, bool& flag) {
  return parser.add_flag(option.name, flag, option.help);
}

template <class Value>
CLI::Option* declare(CLI::App& parser, const Option& option, Value& value) {
  CLI::Option* const declared = parser.add_option(option.name, value, option.help);
  return value == Value{} ? declared : declared->capture_default_str();
}

template <class Value>
CLI::Option* declare(CLI::App& parser, const Option& option, std::vector<Value>& list) {
  return parser.add_option(option.name, list, option.help)->delimiter(',');
}

std::string usage_mistake(const CLI::App& tool, const CLI::ParseError& error, const std::vector<Command>& commands) {
  if (!tool.get_subcommands().empty())
    return fmt::format("{}; see topocoll {} --help", error.what(), tool.get_subcommands().front()->get_name());
  if (tool.remaining().empty()) return fmt::format("name a subcommand.\n\n{}", tool.help());
  std::vector<std::string_view> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  return unknown_name("subcommand", tool.remaining().front(), names);
}

int run_tool(int argc, char** argv) {
  CLI::App tool("Topology-aware collectives for MPI programs.", "topocoll");
  const std::vector<Command> commands = all_commands();
  tool.set_version_flag("--version", [] {
    return fmt::format("topocoll {} for {}\nBack ends: {}", version(), host_mpi_version(), installed_back_ends());
  });
  tool.add_flag_callback(
      "--man", [&] { throw CLI::CallForVersion(manual_page(commands), 0); }, "Print the man page");
  tool.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& parser = *tool.add_subcommand(command.name, command.summary)->prefix_command(command.rest != nullptr);
    for (const Option& option : command.options)
      std::visit([&](auto* value) { declare(parser, option, *value)->required(option.required); }, option.value);
  }
  // The parser would read on after "--", where the words belong to another program.
  char** const end = argv + argc;
  const bool takes_rest =
      argc > 1 && std::ranges::any_of(commands, [&](const Command& c) { return c.rest && c.name == argv[1]; });
  char** const separator = takes_rest ? std::find(argv, end, std::string_view("--")) : end;
  try {
    tool.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::Success& help_or_version) {
    return is_first_rank() ? tool.exit(help_or_version) : EXIT_SUCCESS;
  } catch (const CLI::ParseError& error) {
    return fail_before_mpi(usage_mistake(tool, error, commands));
  }

  const CLI::App& parsed = *tool.get_subcommands().front();
  const Command& chosen = *std::ranges::find(commands, parsed.get_name(), &Command::name);
  if (chosen.rest) {
    *chosen.rest = parsed.remaining();
    chosen.rest->insert(chosen.rest->end(), separator, end);
  }
  return chosen.run();
}

}  // namespace
}  // namespace topocoll::cli

int main(int argc, char** argv) {
  try {
    return topocoll::cli::run_tool(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "topocoll: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
