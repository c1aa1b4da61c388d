#pragma once

#include <functional>
#include <optional>

#include "algorithms/schedule/schedule.hpp"

namespace topocoll {

/// Steps as an algorithm wrote them: input and output are apart, no scratch is reused, and nothing has prerequisites.
struct Draft : Schedule {
  std::vector<std::size_t> scratch_starts;

  Slice new_scratch(std::size_t bytes);
};

/// Where input and output start when they lie in one buffer. The finished schedule calls that buffer `output`.
struct Overlay {
  std::size_t input = 0;
  std::size_t output = 0;

  bool operator==(const Overlay&) const = default;
};

/// What is particular to one rank's call. It changes no message, so ranks may differ in it.
struct Circumstances {
  std::optional<Overlay> in_place{};
  /// Whether a message from this rank can be reduced where it arrives. Unset means from none.
  std::function<bool(int)> reduces_on_arrival{};
};

/// Runs the four passes below.
Schedule finish(Draft draft, const Circumstances& circumstances);

/// Lays the input over the output, and first saves those parts of it that are overwritten before they are read.
void overlay_input(Draft& draft, Overlay overlay);
/// Diverts to scratch the messages that cannot be reduced on arrival, and those that would wait for a send of their
/// own round: the peer may be waiting in the same way.
void stage_arrivals(Draft& draft, const std::function<bool(int)>& reduces_on_arrival);
/// Lets scratch of earlier rounds be used again, once there is much of it.
void reuse_scratch(Draft& draft);
/// Derives the prerequisites from overlapping slices and from `after`.
void link_steps(Schedule& schedule);

}  // namespace topocoll
