#include "runtime/reduction/reducer.hpp"

#include <algorithm>
#include <cstdlib>

#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

/// Keeps the copies around a user's operator within the cache.
constexpr std::size_t batch_bytes = std::size_t{64} << 10;

/// The buffer address for `count` elements within the workspace, aligned as the user's own would be.
std::byte* lay_out(const Datatype& type, std::size_t count, Workspace& workspace) {
  // An operator may assign whole structures, so their padding needs room too.
  const MPI_Aint reach = static_cast<MPI_Aint>(count - 1) * type.extent;
  const MPI_Aint padded_end = type.lower_bound + type.extent;
  MPI_Aint lowest = type.data_start;
  MPI_Aint highest = type.data_end;
  if (type.lower_bound < highest && lowest < padded_end) {
    lowest = std::min(lowest, type.lower_bound);
    highest = std::max(highest, padded_end);
  }
  lowest = (lowest + std::min<MPI_Aint>(reach, 0)) & -static_cast<MPI_Aint>(Workspace::alignment);
  highest += std::max<MPI_Aint>(reach, 0);
  return displaced(workspace.room_for(highest - lowest), -lowest);
}

}  // namespace

std::optional<Operator> predefined_operator(MPI_Op op) {
  const std::array<MPI_Op, operator_count> handles{MPI_SUM,  MPI_MAX,  MPI_MIN, MPI_PROD, MPI_LAND,   MPI_LOR,
                                                   MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MAXLOC, MPI_MINLOC};
  if (op == MPI_SUM) return Operator::sum;
  const auto found = std::ranges::find(handles, op);
  if (found == handles.end()) return std::nullopt;
  return static_cast<Operator>(found - handles.begin());
}

void Reducer::through_host(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  const std::size_t size = type_->size;
  const std::size_t batch =
      std::max<std::size_t>(1, batch_bytes / std::max<std::size_t>(size, std::abs(type_->extent)));
  for (std::size_t at = 0; at < bytes; at += batch * size) {
    const std::size_t count = std::min(batch, (bytes - at) / size);
    if (type_->dense && type_->data_start == 0)
      contiguous_batch(target + at, left + at, right + at, count);
    else
      unpacked_batch(target + at, left + at, right + at, count);
  }
}

void Reducer::contiguous_batch(std::byte* target, const std::byte* left, const std::byte* right, std::size_t count) {
  // MPI's operators overwrite their right operand.
  const std::size_t bytes = count * type_->size;
  if (target == left) left = static_cast<std::byte*>(std::memcpy(left_.room_for(bytes), left, bytes));
  if (target != right) copy_bytes(target, right, bytes);
  check(PMPI_Reduce_local(left, target, static_cast<int>(count), type_->handle, op_));
}

void Reducer::unpacked_batch(std::byte* target, const std::byte* left, const std::byte* right, std::size_t count) {
  std::byte* const lefts = lay_out(*type_, count, left_);
  std::byte* const rights = lay_out(*type_, count, right_);
  type_->unpack(left, count, lefts);
  type_->unpack(right, count, rights);
  check(PMPI_Reduce_local(lefts, rights, static_cast<int>(count), type_->handle, op_));
  type_->pack(rights, count, target);
}

}  // namespace topocoll
