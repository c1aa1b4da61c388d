#include "algorithms/catalogue_page.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "algorithms/catalogue.hpp"

namespace topocoll {
namespace {

constexpr std::string_view page_introduction = R"(# Algorithms

<!-- Written by `topocoll algorithms --markdown`. To change it, edit the files in algorithms/catalogue/. -->

Every algorithm works for any number of ranks, element count, root and placement. The selector prices those whose
preconditions hold and takes the cheapest; [`topocoll explain`](explain.md) shows that choice. To force one, and any of
its parameters:

```sh
TOPOCOLL_ALGORITHM=bcast=binomial:radix=4,alltoall=bruck,allreduce=native
```

`native` is the host MPI's own collective. [Adding an algorithm](adding-an-algorithm.md) also says how they are proved.

| Parameter | Meaning |
|---|---|
| `levels` | The levels that the algorithm follows: `all`, `group` (nodes and groups), `node`, `flat` (none, but neighbours stand together) or `blind` (none, in rank order) |
| `radix` | k, the most parts that meet in one round |
| `node_radix` | The same inside a node |
| `segments` | s, the pieces that follow one another through a pipeline |
| `window` | The rounds, or segments, that may be in flight |
| `global`, `local` | The tree between groups, and between the nodes of a group |

Below, p is the number of ranks and n the bytes of the largest buffer on one rank. "Bytes" are those that the busiest
rank sends or receives. With the parameters under "Reproducible", a reduction has the same bits on every placement.
)";

struct Family {
  std::string_view title;
  Collective first;
};

/// In the order of the collectives.
constexpr auto families = std::to_array<Family>({{"Barrier", Collective::barrier},
                                                 {"Broadcast, multicast, reduce and allreduce", Collective::bcast},
                                                 {"Reduce-scatter and allgather", Collective::reduce_scatter_block},
                                                 {"Alltoall", Collective::alltoall},
                                                 {"Gather and scatter", Collective::gather},
                                                 {"Scan and exscan", Collective::scan}});

std::string reproducible_in_words(const Algorithm& algorithm) {
  if (!algorithm.reproducible) return {};
  const std::string parameters = to_string(*algorithm.reproducible);
  return parameters.empty() ? "any" : "`" + parameters + "`";
}

std::string page_section(const Listing& listing) {
  const Algorithm& algorithm = *listing.algorithm;
  std::string text =
      fmt::format("\n### `{}`: {}\n\n{}\n\n", algorithm.name, fmt::join(listing.collectives, ", "), algorithm.summary);
  const auto add_fact = [&](std::string_view label, std::string_view fact) {
    if (!fact.empty()) text += fmt::format("- {}: {}\n", label, fact);
  };
  const auto listed = [](const auto& words) { return fmt::format("{}", fmt::join(words, ", ")); };
  add_fact("Rounds", algorithm.rounds);
  add_fact("Bytes", algorithm.bytes);
  add_fact("Needs", listed(preconditions_in_words(algorithm)));
  add_fact("Parameters", listed(parameter_names_of(algorithm)));
  add_fact("Reproducible", listing.serves_reductions ? reproducible_in_words(algorithm) : "");
  add_fact("Source", algorithm.source);
  return text;
}

}  // namespace

std::vector<Listing> catalogue_listings() {
  const auto wording = [](const Algorithm& entry) {
    return std::tie(entry.name, entry.summary, entry.rounds, entry.bytes, entry.parameters, entry.reproducible,
                    entry.needs.commutative);
  };
  std::vector<Listing> listings;
  for (const Algorithm& algorithm : catalogue()) {
    const auto alike = std::ranges::find_if(
        listings, [&](const Listing& listing) { return wording(*listing.algorithm) == wording(algorithm); });
    Listing& listing = alike != listings.end() ? *alike : listings.emplace_back(Listing{&algorithm});
    listing.collectives.push_back(name_of(algorithm.collective));
    listing.serves_reductions |= reduces(algorithm.collective);
  }
  return listings;
}

std::vector<std::string_view> preconditions_in_words(const Algorithm& algorithm) {
  std::vector<std::string_view> words;
  if (algorithm.needs.commutative) words.emplace_back("a commutative operator, if there is one");
  if (algorithm.needs.one_node) words.emplace_back("all ranks on one node");
  if (algorithm.needs.several_nodes) words.emplace_back("several nodes");
  if (algorithm.needs.several_groups) words.emplace_back("several groups");
  if (algorithm.needs.modest) words.emplace_back("at most 1,024 nodes and 256 KiB");
  return words;
}

std::vector<std::string_view> parameter_names_of(const Algorithm& algorithm) {
  std::vector<std::string_view> names;
  for (const Parameter parameter : algorithm.parameters) names.push_back(name_of(parameter));
  return names;
}

std::string catalogue_page() {
  std::string page(page_introduction);
  const auto* family = families.begin();
  for (const Listing& listing : catalogue_listings()) {
    for (; family != families.end() && family->first <= listing.algorithm->collective; ++family)
      page += fmt::format("\n## {}\n", family->title);
    page += page_section(listing);
  }
  return page;
}

}  // namespace topocoll
