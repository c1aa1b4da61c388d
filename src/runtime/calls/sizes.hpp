#pragma once

#include <cstddef>

#include "runtime/calls/binding.hpp"

// The sizes of a call on an intracommunicator whose arguments have proved valid, whoever served it.
namespace topocoll {

/// The bytes that this rank gives, or in a scatter gets. In an alltoall, those for one rank; 0 if they vary.
std::size_t own_block_bytes(const Arguments& arguments, const Caller& caller);

/// In an alltoallv or alltoallw.
std::size_t bytes_sent_to(int rank, const Arguments& arguments, const Caller& caller);

/// As in Call::bytes.
std::size_t call_bytes(const Arguments& arguments, const Caller& caller);

/// Whether the call's largest buffer holds a block for every rank, all of one size.
constexpr bool has_equal_blocks(Collective collective) {
  using enum Collective;
  return is_one_of(collective, {reduce_scatter_block, allgather, alltoall, gather, scatter});
}

constexpr bool has_block_for_each_pair(Collective collective) {
  return is_one_of(collective, {Collective::alltoallv, Collective::alltoallw});
}

}  // namespace topocoll
