#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "algorithms/catalogue.hpp"
#include "algorithms/catalogue_page.hpp"
#include "cli/commands.hpp"
#include "selection/selector.hpp"
#include "topology/input_error.hpp"

namespace topocoll::cli {
namespace {

struct AlgorithmsOptions {
  std::string collective;
  bool json = false;
  bool markdown = false;
};

constexpr std::string_view native_summary = "The host MPI's own collective.";

/// MPI has no multicast.
bool has_native(Collective collective) { return collective != Collective::multicast; }

void print_algorithms(std::span<const Collective> collectives) {
  for (const Collective collective : collectives) {
    fmt::print("{}{}\n", collective == collectives.front() ? "" : "\n", name_of(collective));
    for (const Algorithm& algorithm : algorithms_for(collective)) {
      fmt::print("  {:<19} {}\n", algorithm.name, algorithm.summary);
      if (collectives.size() == 1 && !algorithm.parameters.empty())
        fmt::print("  {:<19} Parameters: {}\n", "", fmt::join(parameter_names_of(algorithm), ", "));
    }
    if (has_native(collective)) fmt::print("  {:<19} {}\n", "native", native_summary);
  }
}

/// One object for each name, with what differs between its collectives under "details".
void print_algorithms_as_json(std::span<const Collective> collectives) {
  using Json = nlohmann::ordered_json;
  Json by_name = Json::object();
  const auto add = [&](std::string_view name, Collective collective, Json details) {
    Json& entry = by_name[std::string(name)];
    entry["name"] = name;
    entry["collectives"].push_back(name_of(collective));
    entry["details"][std::string(name_of(collective))] = std::move(details);
  };
  for (const Collective collective : collectives)
    for (const Algorithm& algorithm : algorithms_for(collective))
      add(algorithm.name, collective,
          {{"summary", algorithm.summary},
           {"rounds", algorithm.rounds},
           {"bytes", algorithm.bytes},
           {"needs", preconditions_in_words(algorithm)},
           {"parameters", parameter_names_of(algorithm)},
           {"source", algorithm.source}});
  for (const Collective collective : collectives)
    if (has_native(collective)) add("native", collective, {{"summary", native_summary}});
  fmt::print("{}\n", Json(Json::array_t(by_name.begin(), by_name.end())).dump(2));
}

int list_algorithms(const AlgorithmsOptions& options) {
  if (options.markdown && (options.json || !options.collective.empty()))
    throw InputError("--markdown prints the whole catalogue, and goes with no other argument");
  std::vector<Collective> collectives(collective_names.size());
  std::ranges::transform(collective_names, collectives.begin(), parse_collective);
  if (!options.collective.empty()) collectives = {parse_collective(options.collective)};
  if (options.markdown)
    fmt::print("{}", catalogue_page());
  else if (options.json)
    print_algorithms_as_json(collectives);
  else
    print_algorithms(collectives);
  return EXIT_SUCCESS;
}

}  // namespace

Command algorithms_command() {
  const auto options = std::make_shared<AlgorithmsOptions>();
  return {.name = "algorithms",
          .summary = "List the catalogue of algorithms",
          .options = {{"collective", &options->collective, "Only this collective's, with their parameters"},
                      {"--json", &options->json, "Print JSON"},
                      {"--markdown", &options->markdown, "Print the catalogue page of the manual"}},
          .run = [options] { return list_algorithms(*options); }};
}

}  // namespace topocoll::cli
