#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "algorithms/algorithm.hpp"
#include "selection/backends.hpp"

namespace topocoll {

/// An algorithm that a user asks for. The selector picks the parameters that are left unset.
struct Request {
  const Algorithm* algorithm = nullptr;  ///< null for `native`
  Parameters parameters{};

  bool operator==(const Request&) const = default;
};

/// The text form, as in "binomial:radix=4".
std::string to_string(const Request& request);

/// Both ends belong to it.
struct Interval {
  static constexpr std::size_t endless = std::numeric_limits<std::size_t>::max();

  std::size_t least = 0;
  std::size_t most = endless;

  bool contains(std::size_t value) const { return least <= value && value <= most; }
  bool operator==(const Interval&) const = default;
};

/// What rules can ask of a communicator.
struct Spread {
  explicit Spread(const Placement& placement);

  std::size_t ranks;
  std::size_t nodes;
  std::size_t ranks_per_node;  ///< on the fullest node
  std::size_t groups;

  bool operator==(const Spread&) const = default;
};

/// A config file's wish for some calls of one collective.
struct Rule {
  Collective collective{};
  std::optional<Interval> size{};  ///< if set, no call without a common size matches
  Interval ranks{};
  Interval nodes{};
  Interval ranks_per_node{};
  Interval groups{};
  std::optional<Request> request{};             ///< unset leaves the choice to the model
  std::string origin{};                         ///< "file:line", which the rules for a list of collectives share
  std::optional<Memory> memory = Memory::host;  ///< unset for both kinds
  std::optional<Backends> backends{};

  bool matches(const Spread& spread, const Call& call) const;
};

struct Policy;

/// The first rule that the call matches. Null if there is none, or if an algorithm is forced.
const Rule* deciding_rule(const Policy& policy, const Placement& placement, const Call& call);

/// Why no call came to this rule, for the report.
std::string_view why_unmatched(const Policy& policy, const Rule& rule);

}  // namespace topocoll
