#pragma once

#include "algorithms/verification/dataflow.hpp"
#include "algorithms/verification/execution.hpp"
#include "algorithms/verification/problem.hpp"

// The parts of `verify`. Each throws the first Flaw that it finds.
namespace topocoll {

/// The rank's steps are well formed, stay within their buffers, and write only where they may.
void check_steps(const Problem& problem, Schedules schedules, int rank);
/// Prerequisites order any two of the rank's steps of which one writes what the other touches.
void check_races(Schedules schedules, int rank);
/// Every output is what the collective promises. Gives a fingerprint of the expressions.
std::uint64_t check_results(const Problem& problem, const Dataflow& dataflow);
/// A chain of messages leads from every rank's entry to every rank's exit.
void check_barrier(const Execution& execution);

}  // namespace topocoll
