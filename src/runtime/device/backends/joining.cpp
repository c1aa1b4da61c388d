#include "runtime/device/backends/joining.hpp"

#include <stdexcept>

#include "transport/device/modules.hpp"
#include "transport/exchange.hpp"

namespace topocoll {
namespace {

template <class Library, class... More>
auto join_library(const gpu::Module<Library>& module, MPI_Comm members, MPI_Comm all, More... more) {
  gpu::Invitation invitation{};
  on_all_or_none(all, [&] {
    if (!module.loaded) throw std::runtime_error(module.why_not);
  });
  on_all_or_none(all, [&] {
    if (rank_in(members) == 0) invitation = module.loaded->invite();
  });
  check(host().Bcast(invitation.data(), invitation.size(), MPI_BYTE, 0, members));
  // If some rank fails, the others' parts are left alone: taking them down would wait for that rank.
  decltype(module.loaded->join(invitation, 0, 0, more...)) joined;
  typename decltype(joined)::pointer part = nullptr;
  on_all_or_none(
      all, [&] { part = module.loaded->join(invitation, rank_in(members), size_of(members), more...).release(); });
  joined.reset(part);
  return joined;
}

}  // namespace

void on_all_or_none(MPI_Comm all, const std::function<void()>& step) {
  std::string failure;
  try {
    step();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (!on_all_ranks(failure.empty(), all))
    throw Unavailable{failure.empty() ? "cannot start on another rank" : "cannot start: " + failure};
}

std::unique_ptr<gpu::NcclTeam> join_nccl(MPI_Comm members, MPI_Comm all) {
  return join_library(gpu::nccl_module(), members, all);
}

std::unique_ptr<gpu::SymmetricMemory> join_nvshmem(MPI_Comm all, std::size_t bytes) {
  int likeness = MPI_UNEQUAL;
  PMPI_Comm_compare(all, MPI_COMM_WORLD, &likeness);
  if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT)
    throw Unavailable{"needs all ranks of the job, in their order"};
  return join_library(gpu::nvshmem_module(), all, all, bytes);
}

}  // namespace topocoll
