#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/bench/measure.hpp"
#include "cli/bench/point_to_point.hpp"
#include "cli/commands.hpp"
#include "cli/mpi_job.hpp"
#include "runtime/version.hpp"
#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli {
namespace bench {
namespace {

struct Options {
  Selection selection;
  double seconds = 0.1;
  bool json = false;
  bool point_to_point = false;
};

struct Row {
  Cell cell;
  Comparison result;
};

std::string_view operator_name(const Cell& cell) {
  if (!cell.op) return "";
  return cell.variation.user_operator || cell.variation.strided ? "user" : cell.op->name;
}

std::string_view type_name(const Cell& cell) { return cell.collective == Collective::barrier ? "" : cell.type->name; }

/// Prints each row as it is measured, which is also how the run shows its progress.
class Table {
 public:
  Table(std::FILE* stream, std::size_t rows) : stream_(stream), rows_(rows) {
    fmt::print(stream_, "topocoll beside {}, on {} ranks. Median times in microseconds.\n\n", host_mpi_version(),
               size_of(MPI_COMM_WORLD));
    print_line("", "collective", "size", "type", "op", "variation", "host MPI", "topocoll", "speed-up");
  }

  void print(const Row& row) {
    const auto& [cell, result] = row;
    const auto time = [](const Timing& timing) {
      return timing.is_right ? fmt::format("{:.2f}", timing.seconds * 1e6) : "WRONG";
    };
    print_line(fmt::format("{}/{}", ++printed_, rows_), name_of(cell.collective), format_byte_size(cell.bytes),
               type_name(cell), operator_name(cell), cell.variation.name, time(result.host), time(result.ours),
               result.host.is_right && result.ours.is_right ? fmt::format("{:.2f}x", result.speedup()) : "");
  }

 private:
  void print_line(const auto&... columns) {
    fmt::print(stream_, "{:>9}  {:<20} {:>8}  {:<10} {:<6} {:<15} {:>10} {:>10} {:>9}\n", columns...);
    std::fflush(stream_);
  }

  std::FILE* stream_;
  std::size_t rows_;
  std::size_t printed_ = 0;
};

/// Over the rows in which both were right.
struct Summary {
  explicit Summary(const std::vector<Row>& rows) {
    double sum_of_logs = 0;
    for (const auto& [cell, result] : rows) {
      our_faults += !result.ours.is_right;
      if (!result.ours.is_right || !result.host.is_right) continue;
      lowest = counted++ ? std::min(lowest, result.speedup()) : result.speedup();
      sum_of_logs += std::log(result.speedup());
    }
    geometric_mean = std::exp(sum_of_logs / counted);
  }

  int counted = 0, our_faults = 0;
  double geometric_mean, lowest = NAN;
};

void print_json(const std::vector<Row>& rows, const Summary& summary) {
  using Json = nlohmann::ordered_json;
  const auto text_or_null = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
  Json cells = Json::array();
  for (const auto& [cell, result] : rows)
    cells.push_back({{"collective", name_of(cell.collective)},
                     {"bytes", result.bytes},
                     {"type", text_or_null(type_name(cell))},
                     {"operator", text_or_null(operator_name(cell))},
                     {"variation", cell.variation.name},
                     {"samples", result.samples},
                     {"host_seconds", result.host.seconds},
                     {"topocoll_seconds", result.ours.seconds},
                     {"speedup", result.speedup()},
                     {"host_correct", result.host.is_right},
                     {"topocoll_correct", result.ours.is_right}});
  const Json document{{"format", 1},    {"host_mpi", host_mpi_version()},           {"ranks", size_of(MPI_COMM_WORLD)},
                      {"cells", cells}, {"geometric_mean", summary.geometric_mean}, {"lowest_speedup", summary.lowest}};
  fmt::print("{}\n", document.dump(2));
}

void time_and_print(const Options& options) {
  if (!(options.seconds > 0)) throw InputError("--seconds must be above zero");
  if (options.point_to_point)
    return bench_point_to_point(parse_sizes(options.selection.sizes), options.seconds, options.json);
  const std::vector<Cell> cells = cells_of(options.selection);
  std::optional<Table> table;
  if (rank_in(MPI_COMM_WORLD) == 0) table.emplace(options.json ? stderr : stdout, cells.size());
  JobClock clock;
  std::vector<Row> rows;
  for (const Cell& cell : cells) {
    rows.push_back({cell, compare(cell, clock, options.seconds)});
    if (table) table->print(rows.back());
  }
  if (!table) return;

  const Summary summary(rows);
  if (options.json)
    print_json(rows, summary);
  else if (summary.counted > 0)
    fmt::print("\nGeometric mean of {} speed-ups: {:.2f}x. Lowest: {:.2f}x.\n", summary.counted, summary.geometric_mean,
               summary.lowest);
  if (summary.our_faults > 0)
    throw InputError(fmt::format("wrong results in {} of {} rows", summary.our_faults, rows.size()));
}

}  // namespace
}  // namespace bench

Command bench_command() {
  const auto options = std::make_shared<bench::Options>();
  bench::Selection& selection = options->selection;
  return {
      .name = "bench",
      .summary = "Time topocoll beside the host MPI, and check both: mpirun ... topocoll bench [options]",
      .options =
          {
              {"--collectives", &selection.collectives, "Such as bcast,allreduce (default: all)"},
              {"--sizes", &selection.sizes, "Of one rank's largest buffer (default: 8,1KiB,32KiB,1MiB,8MiB)"},
              {"--types", &selection.types,
               "double (default), float, int8 to int64, uint8 to uint64, double-int, 2int, or all"},
              {"--operators", &selection.operators,
               "sum (default), prod, min, max, band, bor, bxor, land, lor, lxor, minloc, maxloc, or all"},
              {"--variations", &selection.variations,
               "plain (default), in-place, strided, user-operator, subcommunicator, nonblocking, changing-sizes, "
               "back-to-back, late-rank, or all; + combines them, as in in-place+strided"},
              {"--point-to-point", &options->point_to_point, "Time messages on each back end, in place of collectives"},
              {"--seconds", &options->seconds, "About how long to spend on each row"},
              {"--json", &options->json, "Print JSON, with the table as progress on standard error"},
          },
      .run = [options] { return in_mpi_job([&] { bench::time_and_print(*options); }); },
  };
}

}  // namespace topocoll::cli
