#include "selection/selector.hpp"

#include <algorithm>
#include <functional>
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

  /// The best radix differs from one choice of levels to the next, so each has a search of its own. The first shows
  /// the others where to start.
  void enter(const Request& request) {
    const Algorithm& algorithm = *request.algorithm;
    Parameters fixed = request.parameters.with(must_reproduce(policy_, slab_) ? *algorithm.reproducible : Parameters{});
    std::span<const int> more_levels;
    if (fixed.levels == Levels::unset && std::ranges::count(algorithm.parameters, Parameter::levels) > 0) {
      fixed.set(Parameter::levels, usual_.levels_for(algorithm).front());
      more_levels = usual_.levels_for(algorithm).subspan(1);
    }
    ParameterSearch& first = searches_.emplace_back(algorithm, Scenario{placement_, slab_, fixed}, usual_, pricing_);
    first.sweep();
    const Parameters hint = first.parameters();
    for (const int levels : more_levels) {
      fixed.set(Parameter::levels, levels);
      searches_.emplace_back(algorithm, Scenario{placement_, slab_, fixed}, usual_, pricing_, hint);
      // Without nodes the other parameters mean something else, so its start does not show how far it will get.
      if (fixed.levels == Levels::flat) searches_.back().sweep();
    }
  }

  void enter_all() {
    const auto algorithms = algorithms_for(slab_.collective);
    searches_.reserve(algorithms.size() * usual_.of(Parameter::levels).size());
    for (const Algorithm& algorithm : algorithms)
      if (objection(policy_, {&algorithm}, placement_, slab_).empty()) enter({&algorithm});
  }

  /// In order of entry. A search goes on only while it is not far behind the leader. Those that found no parameters
  /// which their algorithm admits count only if there are no others.
  std::vector<ParameterSearch> results() && {
    for (int sweeps_left = 3; sweeps_left > 0; --sweeps_left) {
      const double least = least_seconds();
      for (ParameterSearch& search : searches_) {
        const double far_behind = search.has_swept() ? 1.2 : 1.6;
        if (search.seconds() <= far_behind * least || !search.is_admitted()) search.sweep();
      }
    }
    if (std::ranges::any_of(searches_, &ParameterSearch::is_admitted))
      std::erase_if(searches_, std::not_fn(&ParameterSearch::is_admitted));
    return std::move(searches_);
  }

 private:
  double least_seconds() const {
    double least = std::numeric_limits<double>::infinity();
    for (const ParameterSearch& search : searches_)
      if (search.is_admitted()) least = std::min(least, search.seconds());
    return least;
  }

  const Policy& policy_;
  const Placement& placement_;
  Call slab_;
  UsualValues usual_;
  ModelPricing pricing_;
  std::vector<ParameterSearch> searches_;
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
  const std::vector<ParameterSearch> results = std::move(contest).results();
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
  const std::vector<ParameterSearch> results = std::move(contest).results();
  if (results.empty()) return {.note = "no algorithm applies"};
  const ParameterSearch& cheapest = *std::ranges::min_element(results, {}, &ParameterSearch::seconds);
  Choice choice{&cheapest.algorithm(), cheapest.parameters()};
  if (!reason.empty())
    choice.note =
        fmt::format("{} was asked for, but it {}", request->algorithm ? request->algorithm->name : "native", reason);
  return choice;
}

}  // namespace topocoll
