#include "algorithms/algorithm.hpp"

#include <utility>

namespace topocoll {

Entries serving(std::initializer_list<Collective> collectives, const Algorithm& algorithm) {
  Entries entries;
  for (const Collective collective : collectives) entries.emplace_back(algorithm).collective = collective;
  return entries;
}

Entries operator+(Entries first, const Entries& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

std::string_view unmet_precondition(const Algorithm& algorithm, const Placement& placement, const Call& call) {
  const Preconditions& needs = algorithm.needs;
  const int nodes = placement.by_place().census(Level::node).domains;
  if (needs.commutative && !call.commutative) return "needs a commutative operator";
  if (needs.one_node && nodes > 1) return "needs all ranks on one node";
  if (needs.several_nodes && nodes == 1) return "needs several nodes";
  if (needs.several_groups && placement.by_place().census(Level::group).domains == 1) return "needs several groups";
  if (needs.modest && (nodes > 1024 || call.bytes > 256 << 10)) return "needs at most 1,024 nodes and 256 KiB";
  return {};
}

Draft draft_schedule(const Algorithm& algorithm, const Parameters& parameters, const Placement& placement,
                     const Call& call, int rank, const Layout& layout) {
  Builder builder;
  algorithm.emit(builder, {{placement, call, parameters}, rank, layout});
  return std::move(builder).take();
}

std::optional<CountsStage> draft_counts_stage(const Algorithm& algorithm, const Parameters& parameters,
                                              const Placement& placement, const Call& call, int rank,
                                              const Layout& layout) {
  if (!algorithm.emit_counts) return std::nullopt;
  Builder builder;
  const std::size_t counts = algorithm.emit_counts(builder, {{placement, call, parameters}, rank, layout});
  return CountsStage{std::move(builder).take(), counts};
}

}  // namespace topocoll
