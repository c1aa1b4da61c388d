#include "selection/rules.hpp"

#include <algorithm>

#include "selection/selector.hpp"

namespace topocoll {

std::string to_string(const Request& request) {
  const std::string name(request.algorithm ? request.algorithm->name : "native");
  const std::string parameters = to_string(request.parameters);
  return parameters.empty() ? name : name + ":" + parameters;
}

Spread::Spread(const Placement& placement)
    : ranks(placement.size()),
      nodes(placement.by_place().census(Level::node).domains),
      ranks_per_node(placement.by_place().census(Level::node).largest),
      groups(placement.by_place().census(Level::group).domains) {}

bool Rule::matches(const Spread& spread, const Call& call) const {
  if (call.collective != collective) return false;
  if (size && !(has_common_size(collective) && size->contains(call.bytes))) return false;
  return ranks.contains(spread.ranks) && nodes.contains(spread.nodes) &&
         ranks_per_node.contains(spread.ranks_per_node) && groups.contains(spread.groups);
}

const Rule* deciding_rule(const Policy& policy, const Placement& placement, const Call& call) {
  if (policy.rules.empty() || policy.forced_for(call.collective)) return nullptr;
  const Spread spread(placement);
  const auto first = std::ranges::find_if(policy.rules, [&](const Rule& rule) {
    return rule.memory.value_or(policy.memory) == policy.memory && rule.matches(spread, call);
  });
  return first == policy.rules.end() ? nullptr : &*first;
}

Choice choose(const Policy& policy, const Placement& placement, const Call& call) {
  return choose(policy, placement, call, deciding_rule(policy, placement, call));
}

Choice choose(const Policy& policy, const Placement& placement, const Call& call, const Rule* rule) {
  Choice choice = choose_as_asked(policy, placement, call, rule ? rule->request : policy.forced_for(call.collective));
  choice.rule = rule;
  if (rule && !choice.note.empty()) choice.note = rule->origin + ": " + choice.note;
  return choice;
}

std::string_view why_unmatched(const Policy& policy, const Rule& rule) {
  if (policy.forced_for(rule.collective)) return "TOPOCOLL_ALGORITHM overrides it";
  if (rule.memory == Memory::device && !policy.backends)
    return "no call on a stream met its conditions, and TOPOCOLL_GPU_BACKEND leaves MPI's calls to the host MPI";
  if (rule.size && !has_common_size(rule.collective)) return "it names a size, and such calls have no common size";
  return "no call met its conditions, or an earlier rule came first";
}

}  // namespace topocoll
