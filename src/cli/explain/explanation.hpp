#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/verification/prove.hpp"
#include "selection/selector.hpp"
#include "topology/job_map.hpp"

namespace topocoll::cli {

/// A call as the user names it. Counts that may vary are taken to be equal.
struct Question {
  Collective collective;
  std::size_t bytes;
  std::size_t element;
  int root;
  bool commutative;
};

/// What the schedules of a whole call do.
struct Footprint {
  int rounds;  ///< of one slab
  std::size_t messages;
  std::size_t global_bytes;
};

/// Why the selector would serve a call as it does.
class Explanation {
 public:
  struct Candidate : Ranking::Priced {
    bool chosen = false;
    std::optional<Footprint> footprint{};  ///< left out where the schedules are too long to build at once
  };

  Explanation(const Policy& policy, const JobMap& job, const Question& question);

  /// Of one slab of the call; nothing if they are too long.
  std::optional<std::vector<Schedule>> schedules(const Ranking::Priced& candidate) const;

  std::vector<Place> places;
  Placement placement;
  Call call;  ///< with the size in whole blocks and elements, also where ranks know no common size
  Choice choice;
  bool is_as_asked = false;           ///< by a rule or by force
  std::vector<Candidate> candidates;  ///< cheapest first
  std::vector<Ranking::Rejected> rejected;
  double lower_bound;
  std::optional<double> hardware_assisted;

 private:
  std::optional<Footprint> footprint_of(const Ranking::Priced& candidate) const;

  std::optional<Problem> slab_;
};

/// Such as "allreduce of 1 MiB on 64 ranks, 16 nodes and 4 groups".
std::string describe_call(const Explanation& explanation);
/// As TOPOCOLL_ALGORITHM would name it.
std::string describe_candidate(const Ranking::Priced& candidate);
/// Rounded, such as "1.5 MiB".
std::string about_bytes(std::size_t bytes);

std::string explanation_as_text(const Explanation& explanation);
std::string explanation_as_json(const Explanation& explanation);
/// The chosen schedule in Graphviz's language, round by round. Throws InputError if there is none to draw.
std::string explanation_as_dot(const Explanation& explanation, const JobMap::Description& names);

}  // namespace topocoll::cli
