#include "selection/selector.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "algorithms/catalogue.hpp"
#include "algorithms/slab.hpp"
#include "selection/search.hpp"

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

/// Prices the algorithms for one call.
class Contest {
 public:
  Contest(const Policy& policy, const Placement& placement, const Call& call)
      : policy_(policy),
        placement_(placement),
        slab_(first_slab(call)),
        usual_(placement, slab_),
        pricing_(policy.model) {}

  /// The best radix differs from one choice of levels to the next, so each starts a search of its own.
  void enter(const Request& request) {
    const Algorithm& algorithm = *request.algorithm;
    Parameters fixed = request.parameters.with(must_reproduce(policy_, slab_) ? *algorithm.reproducible : Parameters{});
    if (fixed.levels != Levels::unset || std::ranges::count(algorithm.parameters, Parameter::levels) == 0)
      return start(algorithm, fixed);
    for (const int levels : usual_.of(Parameter::levels)) {
      fixed.set(Parameter::levels, levels);
      start(algorithm, fixed);
    }
  }

  void enter_all() {
    const auto algorithms = algorithms_for(slab_.collective);
    searches_.reserve(algorithms.size() * usual_.of(Parameter::levels).size());
    for (const Algorithm& algorithm : algorithms)
      if (objection(policy_, {&algorithm}, placement_, slab_).empty()) enter({&algorithm});
  }

  /// In order of entry. Searches that are far behind after their first sweep get no second. Those that found no
  /// parameters which their algorithm admits count only if there are no others.
  std::vector<ParameterSearch> results() {
    constexpr double far_behind = 1.5;
    const bool any_admitted = std::ranges::any_of(searches_, &ParameterSearch::is_admitted);
    std::vector<ParameterSearch> results;
    for (ParameterSearch& search : searches_) {
      if (search.seconds() <= far_behind * least_) search.finish();
      if (search.is_admitted() || !any_admitted) results.push_back(search);
    }
    return results;
  }

 private:
  void start(const Algorithm& algorithm, const Parameters& fixed) {
    searches_.emplace_back(algorithm, Scenario{placement_, slab_, fixed}, usual_, pricing_).sweep();
    if (searches_.back().is_admitted()) least_ = std::min(least_, searches_.back().seconds());
  }

  const Policy& policy_;
  const Placement& placement_;
  Call slab_;
  UsualValues usual_;
  ModelPricing pricing_;
  std::vector<ParameterSearch> searches_;
  double least_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Cost predict(const Model& model, const Algorithm& algorithm, const Parameters& parameters, const Placement& placement,
             const Call& call) {
  const Scenario slab{placement, first_slab(call), parameters};
  const Cost cost = algorithm.cost(slab, ModelPricing(model));
  return slab.call.bytes == call.bytes ? cost : static_cast<double>(call.bytes) / slab.bytes() * cost;
}

Ranking rank_candidates(const Policy& policy, const Placement& placement, const Call& call) {
  Contest contest(policy, placement, call);
  contest.enter_all();
  std::multimap<double, const ParameterSearch*> by_cost;
  const std::vector<ParameterSearch> results = contest.results();
  for (const ParameterSearch& search : results) by_cost.emplace(search.seconds(), &search);

  Ranking ranking;
  for (const auto& [seconds, search] : by_cost) {
    const Algorithm& algorithm = search->algorithm();
    if (std::ranges::count(ranking.ranked, &algorithm, &Ranking::Priced::algorithm) > 0) continue;
    ranking.ranked.push_back(
        {&algorithm, search->parameters(), predict(policy.model, algorithm, search->parameters(), placement, call)});
  }
  for (const Algorithm& algorithm : algorithms_for(call.collective))
    if (const std::string_view reason = objection(policy, {&algorithm}, placement, call); !reason.empty())
      ranking.rejected.push_back({&algorithm, reason});
    else if (std::ranges::count(ranking.ranked, &algorithm, &Ranking::Priced::algorithm) == 0)
      ranking.rejected.push_back({&algorithm, "needs too much scratch memory at this size"});
  return ranking;
}

Choice choose_as_asked(const Policy& policy, const Placement& placement, const Call& call,
                       const std::optional<Request>& request) {
  const std::string_view reason = request ? objection(policy, *request, placement, call) : "";
  const bool granted = request && reason.empty();
  if (granted && !request->algorithm) return {.note = "native was asked for"};

  Contest contest(policy, placement, call);
  granted ? contest.enter(*request) : contest.enter_all();
  const std::vector<ParameterSearch> results = contest.results();
  if (results.empty()) return {.note = "no algorithm applies"};
  const ParameterSearch& cheapest = *std::ranges::min_element(results, {}, &ParameterSearch::seconds);
  Choice choice{&cheapest.algorithm(), cheapest.parameters()};
  if (!reason.empty())
    choice.note =
        fmt::format("{} was asked for, but it {}", request->algorithm ? request->algorithm->name : "native", reason);
  return choice;
}

}  // namespace topocoll
