#pragma once

#include <string>
#include <vector>

#include "algorithms/algorithm.hpp"

namespace topocoll {

/// The entries that read alike, and the collectives that they serve.
struct Listing {
  const Algorithm* algorithm;
  std::vector<std::string_view> collectives{};
  bool serves_reductions = false;
};

std::vector<Listing> catalogue_listings();

/// Such as "a commutative operator".
std::vector<std::string_view> preconditions_in_words(const Algorithm& algorithm);
std::vector<std::string_view> parameter_names_of(const Algorithm& algorithm);

/// The text of docs/algorithms.md.
std::string catalogue_page();

}  // namespace topocoll
