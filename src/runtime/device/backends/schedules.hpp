#pragma once

#include <memory>

#include "runtime/operation.hpp"
#include "runtime/planner.hpp"
#include "selection/device_pricing.hpp"
#include "transport/device/channels.hpp"
#include "transport/private_comm.hpp"

namespace topocoll {

class Job;

/// Blocks until the channels have carried all their messages. Throws MpiError.
void drain(gpu::Channels& channels);

/// Our schedules on device memory. The host's planner and executor run them, and this is their engine.
class ScheduleBackend final : Engine {
 public:
  /// Collective over `comm`, which has the ranks of the site. The policy must be one for device memory.
  ScheduleBackend(Job& job, MPI_Comm comm, const DeviceSite& site, Policy policy, gpu::Stock& stock);

  /// The buffers must be ready. It returns when the call is over, and says how it was done.
  Request run(const Arguments& arguments);
  /// For sends and receives, which never meet the messages of collectives.
  gpu::Channels& transfers() { return transfers_; }

 private:
  std::byte* scratch_for(std::size_t bytes) override;
  void start(const Work& work) override;
  bool advance(std::vector<int>& tickets, int& error) override;

  Job& job_;
  PrivateComm comm_;
  gpu::Stock& stock_;
  Policy policy_;
  JobMap map_;
  Planner planner_;
  Operation operation_;
  Contexts contexts_;
  gpu::Channels::Routes routes_;
  gpu::Channels channels_;
  gpu::Channels transfers_;
  gpu::Stock::Block scratch_;
  gpu::Reduction reduction_;
  std::vector<int> enqueued_;  // the tickets of local work
};

}  // namespace topocoll
