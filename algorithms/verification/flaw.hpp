#pragma once

#include <span>
#include <stdexcept>
#include <string>

#include "algorithms/schedule/schedule.hpp"

namespace topocoll {

enum class FlawKind : std::uint8_t {
  malformed,      ///< a step breaks the rules of schedule.hpp
  out_of_bounds,  ///< a slice leaves its buffer, or writes between the blocks
  input_written,  ///< includes other memory that the caller may have made read-only
  race,
  unpaired,  ///< a message lacks its other end, or the ends differ in size
  deadlock,
  round_order,  ///< completes only if a rank starts a round before it has finished the previous one
  unwritten,
  cut_element,
  misplaced,      ///< bytes are combined with, or end at, the wrong position
  contributions,  ///< a rank's data is missing, repeated or uncalled for
  operand_order,
  ranks_disagree,  ///< the results are equal only up to rounding
  early_exit,      ///< from a barrier
  irreproducible,  ///< the rounding depends on the placement
};

/// Why a set of schedules is wrong.
class Flaw : public std::runtime_error {
 public:
  Flaw(FlawKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  FlawKind kind() const { return kind_; }

 private:
  FlawKind kind_;
};

/// The schedules of all ranks of one call.
using Schedules = std::span<const Schedule>;

struct StepId {
  int rank = 0;
  int index = 0;
};

inline const Step& step_at(Schedules schedules, StepId id) { return schedules[id.rank].steps[id.index]; }

/// Such as "output[8, 24)".
std::string describe(Slice slice);
/// Such as "rank 3, step 5 (round 2: send input[0, 8) to 1)".
std::string describe(Schedules schedules, StepId id);
[[noreturn]] void reject(FlawKind kind, Schedules schedules, StepId id, const std::string& cause);

}  // namespace topocoll
