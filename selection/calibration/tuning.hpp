#pragma once

#include <span>
#include <string>
#include <vector>

#include "selection/selector.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

struct Contender {
  Request request;
  double predicted = 0;            ///< 0 for `native`
  std::vector<double> measured{};  ///< by round; in each, all contenders have the same root

  double typical() const;
};

struct Breadth {
  int algorithms = 4;  ///< the model's leading ones
  int varied = 1;      ///< of those, how many also run with neighbouring parameters
  bool native = true;
};

/// The model's pick, whatever the rules say, and then its rivals. The policy allows them all.
std::vector<Contender> contenders_for(const Policy& policy, const Placement& placement, const Call& call,
                                      Breadth breadth);

/// The contenders' times at one size.
struct Heat {
  Collective collective;
  std::size_t bytes;
  std::vector<Contender> contenders;

  const Contender& pick() const { return contenders.front(); }
  /// The fastest of those that beat the pick by the margin, such as 0.1, in every round. Null if none does.
  const Contender* upset(double margin) const;
};

/// A [[tuned_rule]] for each upset, which reaches half way to the neighbouring sizes. Each collective's heats stand
/// together, in rising size.
std::string tuned_rules(std::span<const Heat> heats, const Spread& spread, double margin);

/// The file's text with those rules in place of earlier tuned ones for these collectives on such a job.
std::string with_tuned_rules(const TextFile& file, std::span<const Heat> heats, const Spread& spread, double margin);

}  // namespace topocoll
