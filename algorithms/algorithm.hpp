#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "algorithms/call.hpp"
#include "algorithms/parameters.hpp"
#include "algorithms/placement.hpp"
#include "algorithms/pricing.hpp"
#include "algorithms/schedule/builder.hpp"

namespace topocoll {

/// What all ranks agree on, and so all that a cost formula may read.
struct Scenario {
  const Placement& placement;
  Call call;
  Parameters parameters{};

  int size() const { return placement.size(); }
  double bytes() const { return static_cast<double>(call.bytes); }
};

/// One rank's view of a scenario.
struct Task : Scenario {
  int rank;
  Layout layout{};
};

struct Preconditions {
  bool commutative = false;  ///< the operator, if the call has one
  bool one_node = false;
  bool several_nodes = false;
  bool several_groups = false;
  bool modest = false;  ///< for a schedule that is not pipelined, and takes time to build for every node
};

enum class Following : std::uint8_t {
  any_levels,
  nodes_at_least,
  nodes_or_groups,  ///< where there is one group, its switches take the place of groups
};

/// One way to do one collective.
struct Algorithm {
  std::string_view name;
  Collective collective{};
  std::string_view summary{};
  std::string_view source{};
  std::string_view rounds{};  ///< for readers, in p ranks, n bytes, radix k and s segments
  std::string_view bytes{};   ///< that the busiest rank sends or receives, likewise
  Preconditions needs{};
  /// The selector tries the usual values of each; see candidates.hpp.
  std::vector<Parameter> parameters{};
  /// The values of `levels` worth trying, where others would give the same schedule or a hopeless one.
  Following follows = Following::any_levels;
  /// Narrows those candidates, for example to bound scratch memory. Users may still force the others.
  std::function<bool(const Scenario&)> admits{};
  /// With these parameters, a reduction evaluates the one expression that all such entries of its collective share,
  /// whatever the placement.
  std::optional<Parameters> reproducible{};
  std::function<Cost(const Scenario&, const Pricing&)> cost{};
  std::function<void(Builder&, const Task&)> emit{};
  /// The first stage, where ranks need others' counts. Returns the number of uint64 in its output on this rank.
  std::function<std::size_t(Builder&, const Task&)> emit_counts{};
};

/// What one file adds to the catalogue.
using Entries = std::vector<Algorithm>;

/// The same algorithm for each of the collectives.
Entries serving(std::initializer_list<Collective> collectives, const Algorithm& algorithm);
Entries operator+(Entries first, const Entries& more);

/// Why the algorithm cannot serve the call; empty if it can.
std::string_view unmet_precondition(const Algorithm& algorithm, const Placement& placement, const Call& call);

Draft draft_schedule(const Algorithm& algorithm, const Parameters& parameters, const Placement& placement,
                     const Call& call, int rank, const Layout& layout);

struct CountsStage {
  Draft draft;
  std::size_t counts;  ///< the number of uint64 in its output on this rank
};

/// Nothing if the algorithm has one stage.
std::optional<CountsStage> draft_counts_stage(const Algorithm& algorithm, const Parameters& parameters,
                                              const Placement& placement, const Call& call, int rank,
                                              const Layout& layout);

}  // namespace topocoll
