#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/profile/link_bytes.hpp"
#include "runtime/profile/ticks.hpp"
#include "selection/rules.hpp"

namespace topocoll {

/// This rank's calls of one kind on one communicator. It keeps the times of an even sample of them, drawn by their
/// numbers alone, so that all members keep the same calls without a word between them.
struct Tally {
  struct Sample {
    std::uint64_t number;
    Ticks began;
    Ticks duration;
    bool is_root;
  };

  struct Example {
    Call call;
    Request choice;
  };

  std::uint64_t count = 0;
  Ticks ticks = 0;
  std::uint64_t highest_lot = ~std::uint64_t{0};
  LinkBytes sent;
  std::optional<Example> example;  ///< the first call, if it reached the selector
  std::vector<Sample> samples;

  /// Multiples of the golden ratio spread evenly, and keep step with no loop. The first call is always drawn.
  static std::uint64_t lot_of(std::uint64_t number) { return number * 0x9e3779b97f4a7c15; }

  void add(Ticks began, Ticks duration, bool is_root) {
    if (lot_of(count) <= highest_lot) [[unlikely]]
      keep({count, began, duration, is_root});
    ++count;
    ticks += duration;
  }

  /// The number of calls that a sample stands for. The first call, which makes the plan, stands for itself.
  double weight_of(const Sample& sample) const {
    return sample.number == 0 ? 1 : static_cast<double>(count - 1) / static_cast<double>(samples.size() - 1);
  }

 private:
  static constexpr std::size_t most_samples = 64;

  void keep(const Sample& sample) {
    samples.push_back(sample);
    if (samples.size() <= most_samples) return;
    highest_lot /= 2;
    std::erase_if(samples, [&](const Sample& kept) { return lot_of(kept.number) > highest_lot; });
  }
};

}  // namespace topocoll
