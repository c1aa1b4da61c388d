#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "algorithms/algorithm.hpp"
#include "selection/model.hpp"

namespace topocoll {

/// An algorithm that a user asks for. The selector picks the parameters that are left unset.
struct Request {
  const Algorithm* algorithm = nullptr;  ///< null for `native`
  Parameters parameters{};

  bool operator==(const Request&) const = default;
};

/// All that decides a choice, besides the call and the placement. Every rank has the same.
struct Policy {
  Model model;
  std::array<std::optional<Request>, collective_names.size()> forced{};  ///< by collective
  /// Reductions get the same bits on every placement of the same ranks.
  bool reproducible = false;
};

/// Reads "binomial:radix=4" or "native". This and the next two throw InputError; callers add where the text stands.
Request parse_request(Collective collective, std::string_view text);
Collective parse_collective(std::string_view text);
/// Reads "bcast=glf:radix=4,allreduce=native", as in TOPOCOLL_ALGORITHM.
void force_algorithms(Policy& policy, std::string_view text);

struct Choice {
  const Algorithm* algorithm = nullptr;  ///< null for `native`
  Parameters parameters{};
  std::string note{};  ///< why it is `native`, or why the forced algorithm was passed over
};

/// The forced algorithm if it applies, or else the cheapest. The result is the same on every rank and CPU.
Choice choose(const Policy& policy, const Placement& placement, const Call& call);

struct Ranking {
  struct Priced {
    const Algorithm* algorithm;
    Parameters parameters;
    Cost cost;
  };
  struct Rejected {
    const Algorithm* algorithm;
    std::string_view reason;
  };

  std::vector<Priced> ranked;  ///< each algorithm with its best parameters, cheapest first
  std::vector<Rejected> rejected;
};

/// What the model makes of every algorithm for the call, whatever is forced.
Ranking rank_candidates(const Policy& policy, const Placement& placement, const Call& call);

/// The predicted cost of the whole call, all its slabs included.
Cost predict(const Model& model, const Algorithm& algorithm, const Parameters& parameters, const Placement& placement,
             const Call& call);

}  // namespace topocoll
