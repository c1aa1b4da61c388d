#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "algorithms/algorithm.hpp"
#include "selection/model.hpp"
#include "selection/rules.hpp"

namespace topocoll {

/// All that decides a choice, besides the call and the placement. Every rank has the same.
struct Policy {
  Model model;
  std::array<std::optional<Request>, collective_names.size()> forced{};  ///< by collective
  /// Reductions get the same bits on every placement of the same ranks.
  bool reproducible = false;
  std::vector<Rule> rules{};     ///< the first that matches decides, unless an algorithm is forced
  Memory memory = Memory::host;  ///< that the model and the choices are for; see `device_policy`
  DeviceModel gpu{};
  /// For calls on device memory. While this is unset, only calls on streams get any.
  std::optional<Backends> backends{};

  const std::optional<Request>& forced_for(Collective which) const { return forced[static_cast<std::size_t>(which)]; }
};

/// Reads "binomial:radix=4" or "native". This and the next two throw InputError; callers add where the text stands.
Request parse_request(Collective collective, std::string_view text);
Collective parse_collective(std::string_view text);
/// Reads "bcast=glf:radix=4,allreduce=native", as in TOPOCOLL_ALGORITHM.
void force_algorithms(Policy& policy, std::string_view text);

struct Choice {
  const Algorithm* algorithm = nullptr;  ///< null for `native`
  Parameters parameters{};
  std::string note{};          ///< why it is `native`, or why what was asked for was passed over
  const Rule* rule = nullptr;  ///< that the call matched
};

/// What is forced or a rule asks for if it applies, or else the cheapest. It is the same on every rank and CPU.
Choice choose(const Policy& policy, const Placement& placement, const Call& call);
/// The same, given the `deciding_rule`.
Choice choose(const Policy& policy, const Placement& placement, const Call& call, const Rule* rule);
/// The same, with this request or none in place of all that the policy asks for.
Choice choose_as_asked(const Policy& policy, const Placement& placement, const Call& call,
                       const std::optional<Request>& request);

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
