#pragma once

#include "runtime/device/backends/joining.hpp"
#include "runtime/device/device_call.hpp"
#include "runtime/device/waiting.hpp"
#include "transport/device/stock.hpp"

namespace topocoll {

/// Whole calls on NCCL. They only join the stream.
class NcclBackend {
 public:
  /// Collective. Throws Unavailable.
  NcclBackend(MPI_Comm comm, gpu::Stock& stock) : stock_(stock), team_(join_nccl(comm, comm)) {}

  void run(const DeviceCall& call);
  void transfer(std::span<const DeviceMove> sends, std::span<const DeviceMove> receives, gpu::StreamHandle stream);
  /// Throws if a call has failed since its launch.
  void check() { team_->check(); }
  void await_last_use() { succession_.await_last_use(); }

 private:
  std::byte* borrow_workspace(std::size_t bytes, gpu::StreamHandle stream);
  void launch(const DeviceCall& call, std::byte* input);
  void launch_moves(const DeviceCall& call, std::byte* input);

  gpu::Stock& stock_;
  std::unique_ptr<gpu::NcclTeam> team_;
  gpu::Stock::Block workspace_;
  Succession succession_;
  std::vector<gpu::NcclCall> calls_;
};

}  // namespace topocoll
