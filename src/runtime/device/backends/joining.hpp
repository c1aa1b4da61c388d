#pragma once

#include <functional>
#include <memory>
#include <string>

#include <mpi.h>

#include "transport/device/driver.hpp"

// Starting NCCL and NVSHMEM. These functions are collective over `all`, whose ranks all succeed or all throw.
namespace topocoll {

/// A back end cannot be had. The reason follows "it".
struct Unavailable {
  std::string reason;
};

/// Throws Unavailable on all ranks if the step throws on one. It is also a barrier, so that no rank still needs MPI's
/// progress when a later step blocks.
void on_all_or_none(MPI_Comm all, const std::function<void()>& step);

/// `members` is `all`, or this rank's part of it.
std::unique_ptr<gpu::NcclTeam> join_nccl(MPI_Comm members, MPI_Comm all);
/// `all` must have the ranks of the world, in their order.
std::unique_ptr<gpu::SymmetricMemory> join_nvshmem(MPI_Comm all, std::size_t bytes);

}  // namespace topocoll
