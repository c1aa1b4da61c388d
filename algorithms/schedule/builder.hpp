#pragma once

#include "algorithms/schedule/draft.hpp"

namespace topocoll {

/// An operand that arrives from another rank.
struct Arrival {
  int peer;
};
inline Arrival from(int peer) { return {peer}; }

/// Collects one rank's steps. They mean what they would if run in the order written.
///
/// An algorithm must complete when every rank finishes one round before it starts the next and no send is buffered.
/// The executor keeps only the order that the data needs. Steps on empty slices are dropped, at both ends alike.
class Builder {
 public:
  Slice scratch(std::size_t bytes) { return draft_.new_scratch(bytes); }

  void send(int peer, Slice data) { send({&peer, 1}, data); }
  /// Publishes the data once for all peers, so none of them may need another to have received it first.
  void send(std::span<const int> peers, Slice data);
  void recv(int peer, Slice target);
  void copy(Slice target, Slice source);
  void reduce(Slice target, Slice left, Slice right);
  void reduce(Slice target, Arrival left, Slice right);
  void reduce(Slice target, Slice left, Arrival right);

  /// Messages without data. Only `after` orders them.
  void signal(std::span<const int> peers);
  void signal(int peer) { signal({&peer, 1}); }
  void await(int peer);

  int round() const { return round_; }
  void next_round() { ++round_; }
  /// Passes over rounds in which this rank has no part.
  void skip_to(int round) { round_ = round; }
  /// Ends the current round, and gives the rounds from `first` to it.
  Run rounds_since(int first) { return {first, ++round_}; }
  /// Makes the steps that follow, up to the next `after`, wait for all steps of these earlier rounds.
  void after(Run rounds) { after_ = rounds; }

  Draft take() && { return std::move(draft_); }

 private:
  void append(Step step, std::span<const int> peers = {});

  Draft draft_;
  int round_ = 0;
  Run after_;
};

}  // namespace topocoll
