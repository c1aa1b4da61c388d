#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "runtime/calls/binding.hpp"
#include "runtime/execution/program.hpp"
#include "runtime/profile/link_bytes.hpp"
#include "selection/selector.hpp"

namespace topocoll {

/// All that one rank's plan for a call depends on, within a communicator.
struct PlanKey {
  explicit PlanKey(const Binding& binding)
      : call(binding.call),
        overlay(binding.overlay()),
        reduces_on_arrival(binding.reducer.works_on_fragments()),
        layout{binding.input.extents(), binding.output.extents(), {}} {}

  std::size_t hash() const {
    std::size_t seed =
        ((call.bytes * 37 + call.root) * 37 + static_cast<std::size_t>(call.collective)) * 37 + call.element;
    for (const std::span<const Extent> extents : {layout.input, layout.output})
      for (const Extent& extent : extents) seed = seed * 1000003 + extent.offset + extent.size;
    return seed;
  }

  bool operator==(const PlanKey& other) const {
    return call == other.call && overlay == other.overlay && reduces_on_arrival == other.reduces_on_arrival &&
           std::ranges::equal(layout.input, other.layout.input) &&
           std::ranges::equal(layout.output, other.layout.output);
  }

  Call call;
  std::optional<Overlay> overlay;
  bool reduces_on_arrival;
  Layout layout;
};

/// How one rank carries out a call. It holds no address, so it serves every call with the same key.
struct Plan {
  Plan(const PlanKey& of_call, Choice chosen)
      : key(of_call),
        choice(std::move(chosen)),
        input_(key.layout.input.begin(), key.layout.input.end()),
        output_(key.layout.output.begin(), key.layout.output.end()) {
    key.layout = {input_, output_, {}};
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  PlanKey key;
  Choice choice;
  /// A very large call first runs `slab` so many times, each time `slab_size` bytes further into its buffers.
  std::size_t slabs = 0;
  std::size_t slab_size = 0;
  Program slab;
  Program program;
  /// If set, `program` only gathers this many counts, from which the real program is then built.
  std::optional<std::size_t> counts;
  /// What the report has worked out at the first call.
  mutable struct {
    std::array<int, 2> kinds{-1, -1};  ///< of its blocking and its non-blocking calls
    LinkBytes sent;
  } reported;

 private:
  std::vector<Extent> input_;
  std::vector<Extent> output_;
};

}  // namespace topocoll
