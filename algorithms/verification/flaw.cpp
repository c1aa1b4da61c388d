#include "algorithms/verification/flaw.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace topocoll {
namespace {

std::string describe_action(const Step& step, std::span<const int> peers) {
  const std::string ranks = fmt::format("{}", fmt::join(peers, ", "));
  const std::string target = describe(step.target);
  const std::string left = describe(step.left);
  const std::string right = describe(step.right);
  switch (step.action) {
    case Action::send: return fmt::format("send {} to {}", left, ranks);
    case Action::receive: return fmt::format("receive {} from {}", target, ranks);
    case Action::copy: return fmt::format("{} = {}", target, left);
    case Action::reduce: return fmt::format("{} = {} op {}", target, left, right);
    case Action::reduce_left: return fmt::format("{} = message from {} op {}", target, ranks, right);
    case Action::reduce_right: return fmt::format("{} = {} op message from {}", target, left, ranks);
    case Action::join: break;
  }
  return "join";
}

}  // namespace

std::string describe(Slice slice) {
  constexpr std::array<const char*, buffer_count> names{"input", "output", "scratch"};
  if (slice.empty()) return "no data";
  return fmt::format("{}[{}, {})", names[static_cast<std::size_t>(slice.buffer)], slice.offset, slice.end());
}

std::string describe(Schedules schedules, StepId id) {
  const Step& step = step_at(schedules, id);
  return fmt::format("rank {}, step {} (round {}: {})", id.rank, id.index, step.round,
                     describe_action(step, schedules[id.rank].peers_of(step)));
}

void reject(FlawKind kind, Schedules schedules, StepId id, const std::string& cause) {
  throw Flaw(kind, describe(schedules, id) + " " + cause);
}

}  // namespace topocoll
