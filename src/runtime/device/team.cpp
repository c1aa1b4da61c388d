#include "runtime/device/team.hpp"

#include <cstdlib>
#include <map>
#include <set>

#include "runtime/job.hpp"

namespace topocoll {

DeviceTeam::DeviceTeam(Job& job, MPI_Comm comm, DeviceSite site)
    : job_(job),
      comm_(PrivateComm::split(comm, 0)),  // a duplicate would run the program's attribute callbacks
      stock_(gpu::Stock::of(gpu::driver().current_device())),
      site_(with_gpus(std::move(site))),
      selector_(job.settings().policy, site_) {
  PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  if (nccl_sees_shared_gpu_)
    for (const Backend backend : {Backend::nccl, Backend::layered})
      selector_.rule_out(backend, "refuses several ranks on one GPU");
}

DeviceSite DeviceTeam::with_gpus(DeviceSite site) {
  struct Identity {
    gpu::Uuid gpu;
    std::size_t nccl_host;  ///< NCCL takes ranks that differ in this for ranks of different hosts
  };
  const char* const nccl_host = std::getenv("NCCL_HOSTID");
  const std::vector<Identity> identities = allgather_values(
      Identity{gpu::driver().uuid_of(device()), std::hash<std::string_view>{}(nccl_host ? nccl_host : "")}, comm_);

  std::map<int, std::map<gpu::Uuid, int>> numbers_by_node;
  std::set<std::pair<gpu::Uuid, std::size_t>> seen_by_nccl;
  for (std::size_t rank = 0; rank < identities.size(); ++rank) {
    std::map<gpu::Uuid, int>& numbers = numbers_by_node[site.places[rank].node];
    site.gpus[rank] = numbers.try_emplace(identities[rank].gpu, numbers.size()).first->second;
    nccl_sees_shared_gpu_ |= !seen_by_nccl.emplace(identities[rank].gpu, identities[rank].nccl_host).second;
  }
  site.mpi_reads_devices = on_all_ranks(site.mpi_reads_devices, comm_);
  return site;
}

bool DeviceTeam::open(Backend backend) {
  if (selector_.is_ruled_out(backend)) return false;
  const Policy& policy = selector_.pricing().policy();
  try {
    if (backend == Backend::schedules && !schedules) schedules.emplace(job_, comm_, site_, policy, stock_);
    if (backend == Backend::layered && !layered) layered.emplace(job_, comm_, site_, policy, stock_);
    if (backend == Backend::nccl && !nccl) nccl.emplace(comm_, stock_);
    if (backend == Backend::nvshmem && !nvshmem) nvshmem.emplace(comm_);
    return true;
  } catch (Unavailable& unavailable) {
    selector_.rule_out(backend, std::move(unavailable.reason));
    return false;
  }
}

const BackendChoice& DeviceTeam::choose(const Call& call, Fitness fitness) {
  while (true)
    if (const BackendChoice& choice = selector_.choose(call, fitness); open(choice.backend)) return choice;
}

Request DeviceTeam::run(Backend backend, const DeviceCall& call) {
  if (backend == Backend::layered) return layered->run(call);
  if (backend == Backend::schedules) {
    await(call.stream);
    return schedules->run(call.arguments);
  }
  backend == Backend::nccl ? nccl->run(call) : nvshmem->run(call);
  return {};
}

void DeviceTeam::await(gpu::StreamHandle stream) {
  await_device(
      [&] {
        if (gpu::driver().is_idle(stream)) return Progress::done;
        if (nccl) nccl->check();
        if (layered) layered->check();
        return Progress::none;
      },
      [] { return "its stream"; });
}

void DeviceTeam::await_last_use() {
  if (nccl) nccl->await_last_use();
  if (nvshmem) nvshmem->await_last_use();
}

}  // namespace topocoll
