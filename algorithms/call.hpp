#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "algorithms/collective.hpp"

namespace topocoll {

/// What MPI makes equal on all ranks of a call, and so all that a choice of algorithm may depend on.
struct Call {
  Collective collective = Collective::barrier;
  bool commutative = true;
  int root = 0;
  std::size_t bytes = 0;    ///< of the largest buffer on one rank; 0 where ranks know no common size
  std::size_t element = 1;  ///< bytes that are never cut apart
  /// Of allgatherv and reduce_scatter, in bytes. It guides the choice alone; 0 stands for equal blocks.
  std::size_t largest_block = 0;

  bool operator==(const Call&) const = default;
};

/// Calls that treat every element alike (bcast, reduce, allreduce, scan, exscan) run in slabs of at most this many
/// bytes, or of one element. That bounds both scratch memory and the length of a schedule.
constexpr std::size_t slab_bytes = std::size_t{16} << 20;

struct Extent {
  std::size_t offset = 0;
  std::size_t size = 0;

  bool operator==(const Extent&) const = default;
};

/// What one rank knows of a call with varying counts. A buffer with a block for every rank has an extent for every
/// rank, in any order and with any gaps. A buffer with one block has one extent, at offset 0; an unused one has none.
struct Layout {
  std::span<const Extent> input;
  std::span<const Extent> output;
  /// What the algorithm's first stage gathered, if it has one. That stage's input is this rank's block sizes, those of
  /// `input` and then those of `output`.
  std::span<const std::uint64_t> counts;
};

constexpr std::size_t count_bytes = sizeof(std::uint64_t);

}  // namespace topocoll
