#pragma once

#include <string>
#include <vector>

namespace topocoll {

/// How a blocking collective would be served, and why. It is the same on all ranks.
struct [[nodiscard]] Explanation {
  struct Candidate {
    std::string algorithm;  ///< with its parameters, as TOPOCOLL_ALGORITHM takes it
    double seconds = 0;     ///< as the cost model predicts them; 0 for "native"
  };
  struct Rejection {
    std::string algorithm;
    std::string reason;
  };

  Candidate chosen;
  std::string reason;
  std::vector<Candidate> candidates;  ///< each algorithm with its best parameters, cheapest first
  std::vector<Rejection> rejected;

  /// All of this as lines of text.
  std::string text() const;
};

}  // namespace topocoll
