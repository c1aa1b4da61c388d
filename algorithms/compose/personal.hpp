#pragma once

#include <utility>

#include "algorithms/algorithm.hpp"
#include "algorithms/compose/blocks.hpp"

// Shared by the personalised collectives, in which each block has one sender and one receiver: gather, scatter and
// alltoall.
namespace topocoll {

/// The blocks, by rank, of a buffer that has one for every rank.
inline Blocks blocks_in(Buffer buffer, const Task& task) {
  if (!has_varying_counts(task.call.collective)) return {{buffer, 0, task.call.bytes}, task.size()};
  return {buffer, buffer == Buffer::input ? task.layout.input : task.layout.output};
}

/// All of a buffer that has only this rank's block.
inline Slice block_in(Buffer buffer, const Task& task) {
  if (!has_varying_counts(task.call.collective)) return {buffer, 0, task.call.bytes / task.size()};
  return {buffer, 0, (buffer == Buffer::input ? task.layout.input : task.layout.output).front().size};
}

inline bool gathers(const Scenario& scenario) {
  return is_one_of(scenario.call.collective, {Collective::gather, Collective::gatherv});
}

/// Where ranks know no common size, the choice of algorithm cannot depend on it. So an algorithm that relays blocks
/// sends the long ones directly: at this length a network spends about as long on the bytes as on the message.
constexpr std::size_t longest_relayed_block = 4096;

inline bool is_relayed(const Scenario& scenario, std::size_t block) {
  return has_common_size(scenario.call.collective) || block <= longest_relayed_block;
}

/// The bytes of a block, for cost formulas. Long blocks of unknown size cost the same in every algorithm.
inline double priced_block(const Scenario& scenario) {
  return has_common_size(scenario.call.collective) ? scenario.bytes() / scenario.size() : longest_relayed_block / 16.0;
}

/// One round of a scatter, or its reversal. Messages that share the link to one rank all end together, so that rank's
/// work on each of them comes after the transfer, not during it.
inline Cost scatter_or_gather_round(const Scenario& scenario, const Pricing& pricing, Volley volley) {
  if (!gathers(scenario)) return pricing.round(volley);
  std::swap(volley.sends, volley.arrivals);
  if (volley.level <= Level::node || volley.arrivals <= 1) return pricing.round(volley);
  const double messages = std::exchange(volley.arrivals, 1);
  volley.bytes *= messages;
  const auto empty = [&](double arrivals) { return pricing.round({.level = volley.level, .arrivals = arrivals}); };
  return pricing.round(volley.by_one_in(messages)) + empty(messages) + -1 * empty(1);
}

/// A schedule that depends on others' counts is built anew in every call, which takes far longer than running a step.
inline Cost replanning(const Pricing& pricing, double steps) {
  constexpr double builds_per_run = 20;
  return steps * builds_per_run * pricing.copy(1);
}

}  // namespace topocoll
