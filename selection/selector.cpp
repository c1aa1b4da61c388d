#include "selection/selector.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "algorithms/candidates.hpp"
#include "algorithms/catalogue.hpp"
#include "algorithms/slab.hpp"

namespace topocoll {
namespace {

bool must_reproduce(const Policy& policy, const Call& call) { return policy.reproducible && reduces(call.collective); }

std::string_view objection(const Policy& policy, const Request& request, const Placement& placement, const Call& call) {
  const Algorithm* algorithm = request.algorithm;
  if (must_reproduce(policy, call)) {
    if (!algorithm || !algorithm->reproducible) return "is not reproducible";
    const Parameters& pinned = *algorithm->reproducible;
    if (pinned.with(request.parameters) != request.parameters.with(pinned))
      return "is not reproducible with these parameters";
  }
  return algorithm ? unmet_precondition(*algorithm, placement, call) : "";
}

Ranking::Priced cheapest(const Policy& policy, const Request& request, const Placement& placement, const Call& call) {
  const Algorithm& algorithm = *request.algorithm;
  const Parameters fixed =
      request.parameters.with(must_reproduce(policy, call) ? *algorithm.reproducible : Parameters{});
  std::optional<Ranking::Priced> best;
  for (const Parameters& parameters : candidates(algorithm, placement, first_slab(call), fixed)) {
    const Cost cost = predict(policy.model, algorithm, parameters, placement, call);
    if (!best || cost.seconds() < best->cost.seconds()) best = {&algorithm, parameters, cost};
  }
  return *best;
}

}  // namespace

Cost predict(const Model& model, const Algorithm& algorithm, const Parameters& parameters, const Placement& placement,
             const Call& call) {
  const Scenario slab{placement, first_slab(call), parameters};
  const Cost cost = algorithm.cost(slab, ModelPricing(model));
  return slab.call.bytes == call.bytes ? cost : static_cast<double>(call.bytes) / slab.bytes() * cost;
}

Ranking rank_candidates(const Policy& policy, const Placement& placement, const Call& call) {
  Ranking ranking;
  for (const Algorithm& algorithm : algorithms_for(call.collective)) {
    if (const std::string_view reason = objection(policy, {&algorithm}, placement, call); !reason.empty())
      ranking.rejected.push_back({&algorithm, reason});
    else
      ranking.ranked.push_back(cheapest(policy, {&algorithm}, placement, call));
  }
  std::ranges::stable_sort(ranking.ranked, {}, [](const Ranking::Priced& priced) { return priced.cost.seconds(); });
  return ranking;
}

Choice choose_as_asked(const Policy& policy, const Placement& placement, const Call& call,
                       const std::optional<Request>& request) {
  std::string note;
  if (request) {
    const std::string_view reason = objection(policy, *request, placement, call);
    if (reason.empty() && !request->algorithm) return {.note = "native was asked for"};
    if (reason.empty()) return {request->algorithm, cheapest(policy, *request, placement, call).parameters};
    note = fmt::format("{} was asked for, but it {}", request->algorithm ? request->algorithm->name : "native", reason);
  }
  const Ranking ranking = rank_candidates(policy, placement, call);
  if (ranking.ranked.empty()) return {.note = "no algorithm applies"};
  return {ranking.ranked.front().algorithm, ranking.ranked.front().parameters, note};
}

}  // namespace topocoll
