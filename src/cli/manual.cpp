#include "cli/manual.hpp"

#include <fmt/core.h>

#include "runtime/version.hpp"
#include "selection/config/keys.hpp"

namespace topocoll::cli {
namespace {

constexpr std::string_view manual_head = R"(.nh
.ad l
.SH NAME
topocoll \- topology-aware collectives for MPI programs
.SH SYNOPSIS
.B topocoll
.I command
.RI [ options ]
.br
.B mpirun
\&...
.B topocoll run
.RI [ options ]
.I program
\&...
.SH DESCRIPTION
topocoll maps the machine, prices a catalogue of collective algorithms on that map, and runs the cheapest for each
call, on top of the MPI that it was built for.
.B topocoll \-\-version
names that MPI and the back ends.
.SH COMMANDS
)";

constexpr std::string_view manual_tail = R"(.SH FILES
These lie in the installation's prefix.
.TP
.I etc/topocoll.toml
The site's settings. The file that TOPOCOLL_CONFIG names lies over it, and the variables over both.
.TP
.I lib/libtopocoll_pmpi.so
The interposer, for LD_PRELOAD.
.TP
.I share/doc/topocoll
The whole manual, and examples.
.SH EXIT STATUS
0 on success.
.B run
gives the program's.
.SH SEE ALSO
.BR mpirun (1),
.BR srun (1),
.BR lstopo (1))";

std::string as_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    if (letter == '\\' || letter == '-') escaped += '\\';
    escaped += letter == '\\' ? 'e' : letter;
  }
  return escaped;
}

std::string roff_entry(std::string_view term, std::string_view value, std::string_view text) {
  return fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}\n", as_roff(term), value, as_roff(text));
}

}  // namespace

std::string manual_page(std::span<const Command> commands) {
  std::string page = fmt::format(".TH TOPOCOLL 1 \"\" \"topocoll {}\"\n{}", version(), manual_head);
  for (const Command& command : commands) {
    page += fmt::format(".SS {}\n{}\n", command.name, as_roff(command.summary));
    for (const Option& option : command.options) {
      const bool takes_value = option.name.starts_with('-') && !std::holds_alternative<bool*>(option.value);
      page += roff_entry(option.name, takes_value ? " value" : "", option.help);
    }
  }
  page += ".SH ENVIRONMENT\n" + roff_entry("TOPOCOLL_CONFIG", "", "A TOML file of settings, rules and model figures");
  for (const SettingName& name : setting_names())
    page += roff_entry(name.variable, "",
                       fmt::format("Sets the key {}{}{}", name.table, name.table.empty() ? "" : ".", name.key));
  return page.append(manual_tail);
}

}  // namespace topocoll::cli
