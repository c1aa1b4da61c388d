#pragma once

#include <optional>
#include <vector>

#include "algorithms/call.hpp"
#include "algorithms/schedule/draft.hpp"
#include "topology/place.hpp"

namespace topocoll {

/// One rank's arguments. The extents follow the rules of Layout, also where all counts are equal.
struct RankBuffers {
  std::vector<Extent> input;
  std::vector<Extent> output;
  std::optional<Overlay> in_place{};
};

/// One call as all its ranks together see it.
struct Problem {
  Call call;
  std::vector<Place> places;
  std::vector<RankBuffers> buffers;

  int ranks() const { return static_cast<int>(places.size()); }
};

/// How many of the ranks that may do something do it.
enum class Share : std::uint8_t { none, some, all };

struct ProblemShape {
  Collective collective = Collective::barrier;
  std::size_t count = 1;  ///< elements in the vector, or in a block; the usual block where counts vary
  std::size_t element = 1;
  int root = 0;
  bool commutative = true;
  Share in_place = Share::none;
  /// Picks the ranks of Share::some, and varying counts with their gaps and order. With 0, all counts are `count`.
  unsigned seed = 0;
};

Problem make_problem(const ProblemShape& shape, std::vector<Place> places);

/// Whether the item is among those that the seed picks for the share.
bool is_picked(Share share, unsigned seed, int item);

/// What must lie in part of an output: the inputs of a run of ranks from `origin` on, reduced if they are several.
struct Expectation {
  Slice slice;
  Run ranks;
  std::size_t origin = 0;
};

std::vector<Expectation> expected_results(const Problem& problem, int rank);
/// Where the first byte of a rank's input lies, as the finished schedule names it.
Slice input_start(const Problem& problem, int rank);
Slice output_start(const Problem& problem, int rank);
/// False where the output is really an input, or is to stay as it was.
bool may_write_output(const Problem& problem, int rank);

}  // namespace topocoll
