#include "selection/backend_selector.hpp"

#include <fmt/core.h>

#include "selection/choice_cache.hpp"

namespace topocoll {

BackendSelector::BackendSelector(const Policy& policy, const DeviceSite& site)
    : policy_(policy), pricing_(policy, site) {
  const Spread spread(pricing_.placement());
  if (spread.nodes == 1 || spread.ranks_per_node == 1)
    rule_out(Backend::layered, "needs several nodes and several ranks on one");
}

void BackendSelector::rule_out(Backend backend, std::string reason) {
  ruled_out_[static_cast<std::size_t>(backend)] = std::move(reason);
  choices_.clear();
}

std::string_view BackendSelector::objection(Backend backend, const Call& call, Fitness fitness) const {
  using enum Collective;
  if (backend == Backend::staged) return {};
  if (const std::string& reason = ruled_out_[static_cast<std::size_t>(backend)]; !reason.empty()) return reason;
  if (policy_.reproducible && reduces(call.collective) && backend != Backend::schedules) return "is not reproducible";
  if (backend == Backend::mpi) return {};

  if (fitness == Fitness::partly_on_hosts) return "needs every rank's buffers on its GPU";
  if (fitness == Fitness::irregular) return "needs contiguous data of matching sizes";
  if (fitness == Fitness::no_kernel) return "has no kernel for this operator and element";
  if (backend == Backend::schedules || backend == Backend::nvshmem) return {};

  if (fitness == Fitness::not_for_nccl) return "lacks this operator or element";
  const bool has_collective = backend == Backend::nccl ? !is_one_of(call.collective, {reduce_scatter, scan, exscan})
                                                       : is_one_of(call.collective, {allreduce, bcast});
  return has_collective ? "" : "lacks this collective";
}

const BackendChoice& BackendSelector::choose(const Call& call, Fitness fitness) {
  // The device's policy has a copy of each rule, and the report knows only the original.
  const Rule* rule = deciding_rule(pricing_.policy(), pricing_.placement(), call);
  if (rule) rule = &policy_.rules[rule - pricing_.policy().rules.data()];

  const Call typical{call.collective, call.commutative, 0, top_of_size_class(call), call.element};
  const std::tuple key(typical.collective, typical.bytes, typical.element, typical.commutative, fitness, rule);
  if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
  if (choices_.size() == ChoiceCache::capacity) choices_.clear();
  return choices_.emplace(key, decide(typical, fitness, rule)).first->second;
}

/// Whoever names an algorithm means a back end that runs it.
Backends BackendSelector::asked_for(Collective collective, const Rule* rule) const {
  if (rule && rule->backends) return *rule->backends;
  const std::optional<Request>& request = rule ? rule->request : policy_.forced_for(collective);
  if (request) return {request->algorithm ? Backend::schedules : Backend::mpi};
  return policy_.backends.value_or(Backends::automatic());
}

std::optional<Backend> BackendSelector::cheapest(Backends among, const Call& call, Fitness fitness) const {
  std::optional<Backend> best;
  double least = 0;
  for (std::size_t index = 0; index < backend_names.size(); ++index) {
    const auto backend = static_cast<Backend>(index);
    if (!among.has(backend) || !objection(backend, call, fitness).empty()) continue;
    if (among == Backends{backend}) return backend;
    if (const double seconds = pricing_.seconds(backend, call); !best || seconds < least) {
      best = backend;
      least = seconds;
    }
  }
  return best;
}

BackendChoice BackendSelector::decide(const Call& call, Fitness fitness, const Rule* rule) const {
  const Backends asked = asked_for(call.collective, rule);
  if (const std::optional<Backend> best = cheapest(asked, call, fitness)) return {*best, {}, rule};

  std::string note = rule ? rule->origin + ": " : "";
  for (std::size_t index = 0; index < backend_names.size(); ++index)
    if (const auto backend = static_cast<Backend>(index); asked.has(backend))
      note += fmt::format("{} was asked for, but it {}; ", name_of(backend), objection(backend, call, fitness));
  note.resize(note.size() - 2);
  return {*cheapest(Backends::automatic(), call, fitness), std::move(note), rule};
}

}  // namespace topocoll
