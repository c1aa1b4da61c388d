#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/plan.hpp"
#include "runtime/profile/ticks.hpp"

namespace topocoll {

class CommunicatorState;

/// What became of a call on device memory.
struct DeviceRuling {
  Backend backend{};
  Request algorithm{};  ///< of ours, if one ran
  std::string_view note{};
  const Rule* rule = nullptr;
};

/// What became of one call.
struct Ruling {
  Collective collective;
  bool blocking;
  const Plan* plan = nullptr;               ///< null if the call never reached the selector
  std::string_view reason{};                ///< why it did not; the text outlives the job
  std::unique_ptr<Program> second_stage{};  ///< that followed an exchange of counts in a blocking call
  const DeviceRuling* device = nullptr;
};

/// All of the program's communicators that have these members and this name. It outlives them.
struct SeenCommunicator {
  std::string name;
  std::string members;  ///< a rank list; empty if they are unknown, or there was no room for them
  int size;
  int rank;  ///< this one's; without `members`, it only tells whether that is 0
  bool is_inter;
  int number = 0;  ///< in the order of their first calls on this rank
};

/// A call that has succeeded.
struct SeenCall {
  const Arguments& arguments;
  const Ruling& ruling;
  CommunicatorState& state;
  const SeenCommunicator& communicator;
  Ticks began;
  Ticks ended;

  Caller caller() const;
};

}  // namespace topocoll
