#pragma once

#include <map>
#include <vector>

#include "algorithms/call.hpp"
#include "runtime/recording/recording.hpp"

namespace topocoll {

/// A recording as a replay needs it: calls on which all members agree, in an order that cannot deadlock.
struct Script {
  /// One of the job's different calls.
  struct Event {
    std::uint32_t communicator = 0;
    Call call;
    OperatorKind op{};
    std::uint64_t block = 0;            ///< where all members have the same
    std::vector<std::uint64_t> blocks;  ///< where each has its own
    std::uint64_t largest_buffer = 0;   ///< of any member
    std::uint64_t count = 0;

    static auto fields(auto& self) {
      return std::tie(self.communicator, self.call, self.op, self.block, self.blocks, self.largest_buffer, self.count);
    }
  };

  /// One member's blocks in an alltoallv or alltoallw.
  struct Exchange {
    std::vector<std::uint64_t> sends;
    std::vector<std::uint64_t> receives;

    static auto fields(auto& self) { return std::tie(self.sends, self.receives); }
  };

  struct Step {
    std::uint32_t event;
    float gap_seconds;
  };

  /// What one rank alone needs.
  struct Part {
    std::vector<Step> steps;
    std::map<std::uint32_t, Exchange> exchanges;  ///< by event

    static auto fields(auto& self) { return std::tie(self.steps, self.exchanges); }
  };

  /// What all ranks need.
  struct Plot {
    int ranks = 0;
    std::vector<std::vector<int>> communicators;
    std::vector<Event> events;
    double share_of_recording = 1;  ///< of the calls that the ranks made

    static auto fields(auto& self) {
      return std::tie(self.ranks, self.communicators, self.events, self.share_of_recording);
    }
  };

  Plot plot;
  std::vector<Part> parts;  ///< by rank
};

/// Of each rank's first `most_calls`, or fewer where memory demands it. A communicator's calls end with the last that
/// all its members have. Where they disagree on a call, the root decides, or else the first member.
Script script_for(const Recording& recording, std::size_t most_calls);

}  // namespace topocoll
