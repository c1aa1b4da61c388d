#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/described_job.hpp"
#include "cli/explain/explanation.hpp"
#include "cli/launcher.hpp"
#include "cli/picture.hpp"
#include "cli/trials.hpp"
#include "runtime/agreed_settings.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"
#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"

namespace topocoll::cli {
namespace {

struct ExplainOptions {
  std::string collective, size, algorithm, picture;
  JobDescription job;
  int root = 0;
  int element = 8;
  bool non_commutative = false, reproducible = false, json = false, dot = false, this_job = false;
};

Question question_of(const ExplainOptions& options, int ranks) {
  constexpr std::size_t largest_size = std::size_t{1} << 40;
  const Collective collective = parse_collective(options.collective);
  const bool has_size = collective != Collective::barrier;
  if (has_size && options.size.empty())
    throw InputError(fmt::format("give a size too, as in: topocoll explain {} 1MiB", name_of(collective)));
  const std::size_t bytes = options.size.empty() ? 0 : parse_byte_size(options.size);
  if (bytes > largest_size) throw InputError("the size must be at most 1 TiB");
  if (options.element < 1) throw InputError("--element must be above zero");
  if (options.root < 0 || options.root >= ranks)
    throw InputError(fmt::format("--root must be a rank, from 0 to {}", ranks - 1));
  return {collective, has_size ? bytes : 0, reduces(collective) ? static_cast<std::size_t>(options.element) : 1,
          has_root(collective) ? options.root : 0, !reduces(collective) || !options.non_commutative};
}

void explain_call(const ExplainOptions& options, const JobMap& job, Policy policy) {
  const Question question = question_of(options, job.size());
  policy.reproducible |= options.reproducible;
  if (!options.algorithm.empty())
    policy.forced[static_cast<std::size_t>(question.collective)] =
        parse_request(question.collective, options.algorithm);

  const Explanation explanation(policy, job, question);
  if (!options.picture.empty()) write_picture(explanation_as_dot(explanation, job.description()), options.picture);
  if (options.dot)
    fmt::print("{}", explanation_as_dot(explanation, job.description()));
  else
    fmt::print("{}", options.json ? explanation_as_json(explanation) : explanation_as_text(explanation));
}

void explain_for_this_job(const ExplainOptions& options) {
  if (rank_in(MPI_COMM_WORLD) == 0) explain_call(options, running_job()->map(), running_job()->settings().policy);
}

int explain(const ExplainOptions& options) {
  if (options.json && options.dot) throw InputError("choose one of --json and --dot");
  const bool is_described = options.job.ranks != 0 || options.job.places_ranks();
  if (is_described && options.this_job) throw InputError("describe a placement or give --job, not both");
  if (!is_described && (options.this_job || is_one_of_several_ranks()))
    return in_measuring_job([&] { explain_for_this_job(options); });
  const Settings settings = local_settings();
  explain_call(options, is_described ? described_job(options.job) : job_from_settings(settings.discovery),
               settings.policy);
  return EXIT_SUCCESS;
}

}  // namespace

Command explain_command() {
  const auto options = std::make_shared<ExplainOptions>();
  Command command{
      .name = "explain",
      .summary = "Rank the algorithms for a call on a described placement or, under mpirun, the job's; draw the winner",
      .options = {{"collective", &options->collective, "Such as allreduce", true},
                  {"size", &options->size, "Of one rank's largest buffer, such as 1MiB"},
                  {"--root", &options->root, "The root's rank"},
                  {"--element", &options->element, "The bytes of one element of a reduction"},
                  {"--non-commutative", &options->non_commutative, "The operator does not commute"},
                  {"--reproducible", &options->reproducible, "Choose as in reproducible mode"},
                  {"--algorithm", &options->algorithm, "Force one, such as ring or binomial:radix=4"},
                  {"--draw", &options->picture, "Draw the chosen schedule into this .svg, .png or .pdf file"},
                  {"--dot", &options->dot, "Print that picture in Graphviz's language"},
                  {"--json", &options->json, "Print JSON"},
                  {"--job", &options->this_job,
                   "Start MPI and take the job's placement, even if no launcher is recognised"},
                  {"--ranks", &options->job.ranks,
                   "The number of ranks (default: as the topology settings imply, or an example)"}},
      .run = [options] { return explain(*options); }};
  std::ranges::copy(options->job.options(), std::back_inserter(command.options));
  return command;
}

}  // namespace topocoll::cli
