#pragma once

#include "topocoll/window_protocol.hpp"

// What the tests do on a window, in a kernel or on host threads.
namespace window_exercise {

constexpr int words = 1500;  // more than one round of an allreduce
constexpr int signals = 2;
constexpr std::size_t bytes = 4 * sizeof(unsigned) * words;

/// Associative, but not commutative: the halves of a word are the map x -> ax + b.
struct Compose {
  TOPOCOLL_DEVICE unsigned operator()(unsigned first, unsigned then) const {
    return ((then >> 16) * (first >> 16)) << 16 | (((then >> 16) * first + then) & 0xffff);
  }
};

TOPOCOLL_DEVICE inline unsigned word_of(int rank, int step, unsigned index) {
  return ((rank + 1) * 2654435761U + step * 40503U + index * 97U) | 0x10000;
}

/// Gives the number of wrong words that this thread has seen.
template <class Handle, class Scope>
TOPOCOLL_DEVICE int run(Handle window, Scope scope, int first_step, int steps) {
  auto* const own = window.template data<unsigned>();
  unsigned* const from_behind = own + words;
  unsigned* const from_ahead = from_behind + words;
  unsigned* const sums = from_ahead + words;
  const int ahead = (window.rank() + 1) % window.size();
  const int behind = (window.rank() + window.size() - 1) % window.size();
  int faults = 0;
  for (int step = first_step; step < first_step + steps; ++step) {
    for (unsigned i = scope.index(); i < words; i += scope.count()) own[i] = word_of(window.rank(), step, i);
    window.put_signal(scope, from_behind, own, words, 0, step, ahead);
    window.wait(scope, 0, step);
    for (unsigned i = scope.index(); i < words; i += scope.count())
      faults += from_behind[i] != word_of(behind, step, i);

    // Here only the barrier says that the words have come.
    window.put_signal(scope, from_ahead, own, words, 1, step, behind);
    window.barrier(scope);
    for (unsigned i = scope.index(); i < words; i += scope.count()) faults += from_ahead[i] != word_of(ahead, step, i);

    window.allreduce(scope, own, sums, words);
    window.allreduce(scope, own, own, words, Compose{});
    for (unsigned i = scope.index(); i < words; i += scope.count()) {
      unsigned sum = word_of(0, step, i);
      unsigned composed = sum;
      for (int rank = 1; rank < window.size(); ++rank) {
        sum += word_of(rank, step, i);
        composed = Compose{}(composed, word_of(rank, step, i));
      }
      faults += sums[i] != sum || own[i] != composed;
    }
  }
  return faults;
}

}  // namespace window_exercise
