#include <bit>
#include <new>
#include <stdexcept>
#include <string>

#include <nvshmem_host.h>

#include "transport/device/driver.hpp"

// NVSHMEM's host library alone. It ends the process on most failures, and reports few.
namespace topocoll::gpu {
namespace {

void require(int status, const char* action) {
  if (status != 0)
    throw std::runtime_error(std::string("NVSHMEM cannot ") + action + ": error " + std::to_string(status));
}

/// NVSHMEM counts its users, and ignores the invitation if it runs already.
class NvshmemUse {
 public:
  NvshmemUse(const Invitation& invitation, int rank, int ranks) : id_(std::bit_cast<nvshmemx_uniqueid_t>(invitation)) {
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    require(nvshmemx_set_attr_uniqueid_args(rank, ranks, &id_, &attributes), "start");
    require(nvshmemx_hostlib_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes), "start");
  }
  NvshmemUse(const NvshmemUse&) = delete;
  NvshmemUse& operator=(const NvshmemUse&) = delete;
  ~NvshmemUse() { nvshmemx_hostlib_finalize(); }

 private:
  nvshmemx_uniqueid_t id_;
};

class RealMemory final : public SymmetricMemory {
 public:
  RealMemory(const Invitation& invitation, int rank, int ranks, std::size_t bytes) : use_(invitation, rank, ranks) {
    if (nvshmem_my_pe() != rank || nvshmem_n_pes() != ranks)
      throw std::runtime_error("the program has started NVSHMEM on other ranks than those of MPI_COMM_WORLD");
    if (nvshmemx_init_status() == NVSHMEM_STATUS_LIMITED_MPG)  // where its waits would end the process
      throw std::runtime_error("several ranks on one GPU need MPS, with at most 100% of the threads together");
    data_ = static_cast<std::byte*>(nvshmem_calloc(bytes, 1));
    if (!data_) throw std::bad_alloc();
  }
  ~RealMemory() override { nvshmem_free(data_); }

  std::byte* data() override { return data_; }

  void put(const Rows& row, std::uint64_t* signal, std::uint64_t value, int peer, StreamHandle stream) override {
    nvshmemx_putmem_signal_on_stream(row.target, row.source, row.bytes, signal, value, NVSHMEM_SIGNAL_SET, peer,
                                     stream);
  }
  void set(std::uint64_t* signal, std::uint64_t value, int peer, StreamHandle stream) override {
    nvshmemx_signal_op_on_stream(signal, value, NVSHMEM_SIGNAL_SET, peer, stream);
  }
  void await(std::uint64_t* signal, std::uint64_t value, StreamHandle stream) override {
    nvshmemx_signal_wait_until_on_stream(signal, NVSHMEM_CMP_GE, value, stream);
  }

 private:
  NvshmemUse use_;
  std::byte* data_ = nullptr;
};

class RealNvshmem final : public Nvshmem {
 public:
  Invitation invite() override {
    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    if (nvshmemx_init_status() == NVSHMEM_STATUS_NOT_INITIALIZED) require(nvshmemx_get_uniqueid(&id), "start");
    return std::bit_cast<Invitation>(id);
  }

  std::unique_ptr<SymmetricMemory> join(const Invitation& invitation, int rank, int ranks, std::size_t bytes) override {
    return std::make_unique<RealMemory>(invitation, rank, ranks, bytes);
  }
};

}  // namespace
}  // namespace topocoll::gpu

topocoll::gpu::Nvshmem* topocoll_nvshmem_module() { return new topocoll::gpu::RealNvshmem; }
