#include "runtime/calls/sizes.hpp"

namespace topocoll {
namespace {

std::size_t bytes_of_block(const BufferArgument& buffer, int rank, const Caller& caller) {
  const Varying* const varying = buffer.varying;
  const MPI_Count count = varying ? varying->counts[rank] : buffer.count;
  if (count <= 0) return 0;
  const Datatype* const type = caller.datatypes.find(varying && varying->types ? varying->types[rank] : buffer.type);
  return type ? static_cast<std::size_t>(count) * type->size : 0;
}

const BufferArgument& unless_in_place(const BufferArgument& buffer, const BufferArgument& other) {
  return buffer.address == MPI_IN_PLACE ? other : buffer;
}

}  // namespace

std::size_t own_block_bytes(const Arguments& arguments, const Caller& caller) {
  using enum Collective;
  const Collective collective = arguments.collective;
  if (collective == barrier || has_block_for_each_pair(collective)) return 0;
  if (runs_in_slabs(collective) || reduces(collective)) return bytes_of_block(arguments.receive, caller.rank, caller);
  const bool scatters = is_one_of(collective, {scatter, scatterv});
  return bytes_of_block(scatters ? unless_in_place(arguments.receive, arguments.send)
                                 : unless_in_place(arguments.send, arguments.receive),
                        caller.rank, caller);
}

std::size_t bytes_sent_to(int rank, const Arguments& arguments, const Caller& caller) {
  return bytes_of_block(unless_in_place(arguments.send, arguments.receive), rank, caller);
}

std::size_t call_bytes(const Arguments& arguments, const Caller& caller) {
  const Collective collective = arguments.collective;
  if (!has_common_size(collective)) return 0;
  if (!has_varying_counts(collective))
    return own_block_bytes(arguments, caller) * (has_equal_blocks(collective) ? caller.ranks : 1);
  std::size_t bytes = 0;
  for (int rank = 0; rank < caller.ranks; ++rank) bytes += bytes_of_block(arguments.receive, rank, caller);
  return bytes;
}

}  // namespace topocoll
