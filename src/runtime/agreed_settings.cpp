#include "runtime/agreed_settings.hpp"

#include <unistd.h>

#include "runtime/diagnostics.hpp"
#include "runtime/observer.hpp"
#include "transport/exchange.hpp"
#include "transport/installation.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
namespace {

std::string read_settings() {
  for (const std::string& warning : warn_of_misspelt_variables(environ)) print_diagnostic(warning);
  // A simulated cluster is not the site's.
  return read_settings_sources(simulated ? std::string() : (install_prefix() / "etc/topocoll.toml").string());
}

}  // namespace

Settings local_settings() { return parse_settings(read_settings()); }

Settings agreed_settings(MPI_Comm comm) {
  Settings settings = parse_settings(from_first_rank(comm, read_settings));
  settle_output_paths(settings, comm);
  return settings;
}

}  // namespace topocoll
