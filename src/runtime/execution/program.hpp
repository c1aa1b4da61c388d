#pragma once

#include <functional>
#include <span>
#include <vector>

#include "algorithms/schedule/schedule.hpp"
#include "transport/contexts.hpp"

namespace topocoll {

/// A schedule bound to transports, with its dependencies turned round so that the executor can count them off.
struct Program {
  /// A step, or that part of one which goes by one transport.
  struct Task {
    Action action;
    bool by_message;  ///< through the host MPI, to or from one peer
    bool streams;     ///< its target is too large to stay in the cache
    std::size_t bytes;
    Slice target;
    Slice left;
    Slice right;
    Run peers;
    Run successors;
    int next_on_channel = -1;  ///< a message that may start once this one has
  };

  struct Route {
    bool in_shared_memory;
    int address;
  };

  Program() = default;
  Program(const Schedule& schedule, const std::function<Route(int rank)>& route_to);

  std::span<const Peer> peers_of(const Task& task) const {
    return {peers.data() + task.peers.first, peers.data() + task.peers.end};
  }
  std::span<const int> successors_of(const Task& task) const {
    return {successors.data() + task.successors.first, successors.data() + task.successors.end};
  }

  std::vector<Task> tasks;
  std::vector<Peer> peers;
  std::vector<int> successors;
  std::vector<int> prerequisite_counts;
  std::size_t scratch_bytes = 0;
  /// All messages are short and in shared memory, so that running the tasks in their order loses nothing.
  bool is_short = true;
  bool receives = false;
};

}  // namespace topocoll
