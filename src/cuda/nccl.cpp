#include <bit>
#include <stdexcept>
#include <string>

#include <nccl.h>

#include "transport/device/driver.hpp"

namespace topocoll::gpu {
namespace {

void require(ncclResult_t result, const char* action) {
  if (result != ncclSuccess)
    throw std::runtime_error(std::string("NCCL cannot ") + action + ": " + ncclGetErrorString(result));
}

struct NcclElement {
  ncclDataType_t type;
  std::size_t bytes;
};

NcclElement element_of(Scalar scalar) {
  switch (scalar) {
    case Scalar::int8: return {ncclInt8, 1};
    case Scalar::int32: return {ncclInt32, 4};
    case Scalar::uint32: return {ncclUint32, 4};
    case Scalar::int64: return {ncclInt64, 8};
    case Scalar::uint64: return {ncclUint64, 8};
    case Scalar::float16: return {ncclFloat16, 2};
    case Scalar::bfloat16: return {ncclBfloat16, 2};
    case Scalar::float32: return {ncclFloat32, 4};
    case Scalar::float64: return {ncclFloat64, 8};
    default: return {ncclUint8, 1};
  }
}

ncclRedOp_t operator_of(Operator op) {
  switch (op) {
    case Operator::prod: return ncclProd;
    case Operator::max: return ncclMax;
    case Operator::min: return ncclMin;
    default: return ncclSum;
  }
}

class RealTeam final : public NcclTeam {
 public:
  RealTeam(const Invitation& invitation, int rank, int ranks) {
    require(ncclCommInitRank(&comm_, ranks, std::bit_cast<ncclUniqueId>(invitation), rank), "make a communicator");
  }
  RealTeam(const RealTeam&) = delete;
  RealTeam& operator=(const RealTeam&) = delete;
  ~RealTeam() override { ncclCommDestroy(comm_); }

  void launch(std::span<const NcclCall> calls, StreamHandle stream) override {
    require(ncclGroupStart(), "start a group");
    ncclResult_t result = ncclSuccess;
    for (const NcclCall& call : calls)
      if (result == ncclSuccess) result = add(call, stream);
    const ncclResult_t launched = ncclGroupEnd();
    require(result == ncclSuccess ? launched : result, "launch a call");
  }

  void check() override {
    ncclResult_t state = ncclSuccess;
    require(ncclCommGetAsyncError(comm_, &state), "be asked for errors");
    if (state != ncclInProgress) require(state, "finish a call");
  }

 private:
  ncclResult_t add(const NcclCall& call, cudaStream_t stream) {
    const auto [type, element_bytes] = element_of(call.reduction.scalar);
    const std::size_t count = call.bytes / element_bytes;
    const ncclRedOp_t op = operator_of(call.reduction.op);
    using enum NcclCall::Kind;
    switch (call.kind) {
      case send: return ncclSend(call.input, count, type, call.peer, comm_, stream);
      case receive: return ncclRecv(call.output, count, type, call.peer, comm_, stream);
      case broadcast: return ncclBroadcast(call.input, call.output, count, type, call.peer, comm_, stream);
      case allgather: return ncclAllGather(call.input, call.output, count, type, comm_, stream);
      case reduce: return ncclReduce(call.input, call.output, count, type, op, call.peer, comm_, stream);
      case allreduce: return ncclAllReduce(call.input, call.output, count, type, op, comm_, stream);
      case reduce_scatter: return ncclReduceScatter(call.input, call.output, count, type, op, comm_, stream);
    }
    return ncclInvalidArgument;
  }

  ncclComm_t comm_ = nullptr;
};

class RealNccl final : public Nccl {
 public:
  Invitation invite() override {
    ncclUniqueId id{};
    require(ncclGetUniqueId(&id), "start");
    return std::bit_cast<Invitation>(id);
  }

  std::unique_ptr<NcclTeam> join(const Invitation& invitation, int rank, int ranks) override {
    return std::make_unique<RealTeam>(invitation, rank, ranks);
  }
};

}  // namespace
}  // namespace topocoll::gpu

topocoll::gpu::Nccl* topocoll_nccl_module() { return new topocoll::gpu::RealNccl; }
