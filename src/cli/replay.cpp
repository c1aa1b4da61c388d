#include <cmath>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/replay/performance.hpp"
#include "cli/trials.hpp"
#include "topology/input_error.hpp"

namespace topocoll::cli {
namespace {

struct ReplayOptions {
  Casting casting;
  Direction direction;
  std::string config, algorithm;
  int rows = 20;
  bool json = false;
};

void replay(const ReplayOptions& options) {
  const Direction& direction = options.direction;
  if (!std::isfinite(direction.gaps) || direction.gaps < 0) throw InputError("--gaps must be a number from 0 up");
  if (direction.rounds < 1 || options.rows < 1) throw InputError("--rounds and --rows must be at least 1");
  Player player(options.casting);
  const Performances performances = perform(player, direction);
  if (rank_in(MPI_COMM_WORLD) != 0) return;
  const Document document = review_of(player, performances, direction, options.json);
  fmt::print("{}", options.json ? as_json(document) : as_terminal_text(document, options.rows));
}

}  // namespace

Command replay_command() {
  const auto options = std::make_shared<ReplayOptions>();
  return {
      .name = "replay",
      .summary = "Run a recorded workload again, beside the host MPI: mpirun ... topocoll replay FILE",
      .options =
          {
              {"file", &options->casting.file, "From topocoll run --record", true},
              {"--config", &options->config, "A TOML file of settings (TOPOCOLL_CONFIG)"},
              {"--algorithm", &options->algorithm,
               "Force choices, as in bcast=glf,allreduce=native (TOPOCOLL_ALGORITHM)"},
              {"--gaps", &options->direction.gaps, "A factor on the recorded time between calls; 0 leaves it out"},
              {"--isolated", &options->direction.isolated, "Time each different call alone, and weigh it by its count"},
              {"--collectives", &options->casting.collectives, "Only these, such as bcast,allreduce"},
              {"--multicast", &options->casting.as_multicasts, "Run broadcasts to fewer than all ranks as multicasts"},
              {"--calls", &options->casting.most_calls, "The most calls of a rank"},
              {"--rounds", &options->direction.rounds, "Take the median of so many replays; a simulation has one"},
              {"--without-host", &options->direction.without_host, "Leave out the host MPI's own collectives"},
              {"--rows", &options->rows, "The most rows of the table"},
              {"--json", &options->json, "Print JSON, with every different call"},
          },
      .run =
          [options] {
            if (!options->config.empty()) setenv("TOPOCOLL_CONFIG", options->config.c_str(), 1);
            if (!options->algorithm.empty()) setenv("TOPOCOLL_ALGORITHM", options->algorithm.c_str(), 1);
            return in_measuring_job([&] { replay(*options); });
          },
  };
}

}  // namespace topocoll::cli
