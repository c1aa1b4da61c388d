#pragma once

#include <vector>

#include "algorithms/schedule/builder.hpp"

namespace topocoll {

/// Limits how many turns of a loop are in flight: the steps of a turn wait for those of the turn `width` before it.
class Window {
 public:
  Window(Builder& builder, int width) : builder_(builder), width_(width) {}

  /// The steps that `emit` appends are one turn. It ends their last round.
  template <class Emit>
  void turn(Emit emit) {
    builder_.after(turns_.size() < width_ ? Run{} : turns_[turns_.size() - width_]);
    const int first_round = builder_.round();
    emit();
    turns_.push_back(builder_.rounds_since(first_round));
    builder_.after({});
  }

 private:
  Builder& builder_;
  std::size_t width_;
  std::vector<Run> turns_;
};

}  // namespace topocoll
