#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/report/views.hpp"
#include "selection/config/rewrite.hpp"
#include "topology/input_error.hpp"

namespace topocoll::cli {
namespace {

struct ReportOptions {
  std::string file, other, html;
  int rows = 12;
  bool json = false;
};

int show_report(const ReportOptions& options) {
  if (options.rows < 1) throw InputError("--rows must be at least 1");
  std::vector<JobReport> reports{read_job_report(options.file)};
  if (!options.other.empty()) reports.push_back(read_job_report(options.other));
  const Document document = reports.size() == 1 ? summary_of(reports.front()) : comparison_of(reports);

  if (!options.html.empty()) {
    std::error_code ignored;
    for (const JobReport& report : reports)
      if (std::filesystem::equivalent(options.html, report.path, ignored))
        throw InputError(fmt::format("{}: the page would take the place of the report", options.html));
    replace_file(options.html, as_page(document));
  }
  if (options.json)
    fmt::print("{}", as_json(document));
  else
    fmt::print("{}", options.html.empty() ? as_terminal_text(document, options.rows)
                                          : fmt::format("Wrote {}.\n", options.html));
  return EXIT_SUCCESS;
}

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  return {
      .name = "report",
      .summary = "Show where a job's collectives spent their time, or compare two jobs: topocoll report FILE [OTHER]",
      .options =
          {
              {"file", &options->file, "From topocoll run --report", true},
              {"other", &options->other, "A second report, to set beside the first"},
              {"--html", &options->html, "Write one self-contained page to this file"},
              {"--rows", &options->rows, "The most rows of a table in the terminal"},
              {"--json", &options->json, "Print JSON"},
          },
      .run = [options] { return show_report(*options); },
  };
}

}  // namespace topocoll::cli
