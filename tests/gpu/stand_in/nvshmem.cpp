#include <atomic>
#include <cstring>

#include "stand_in.hpp"

namespace stand_in {
namespace {

class StandInMemory final : public SymmetricMemory {
 public:
  StandInMemory(const std::shared_ptr<SharedFile>& file, int rank, int ranks, std::size_t bytes)
      : bytes_(rounded_for_sharing(bytes)),
        ranks_(ranks),
        all_(file->map(0, (ranks + 1) * bytes_)),
        own_(add_device_memory(file, rank * bytes_, bytes_)) {
    meet(counter(), ranks_);
  }
  ~StandInMemory() override {
    meet(counter(), ranks_);
    remove_memory(own_);
  }

  std::byte* data() override { return own_; }

  void put(const Rows& row, std::uint64_t* signal, std::uint64_t value, int peer, StreamHandle stream) override {
    require_current(stream);
    enqueue(stream, [=, this] {
      std::memcpy(at(peer, row.target, row.bytes), reach(row.source, row.bytes, Reach::from_kernels), row.bytes);
      return true;
    });
    at(peer, row.source, row.bytes);
    set(signal, value, peer, stream);
  }
  void set(std::uint64_t* signal, std::uint64_t value, int peer, StreamHandle stream) override {
    enqueue(stream, [=, this] {
      word(at(peer, signal, sizeof value)) = value;
      return true;
    });
  }
  void await(std::uint64_t* signal, std::uint64_t value, StreamHandle stream) override {
    enqueue(stream, [=] { return word(reach(signal, sizeof value, Reach::from_kernels)) >= value; });
  }

 private:
  static std::atomic_ref<std::uint64_t> word(std::byte* address) {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(address));
  }

  std::byte* counter() const { return all_.get() + ranks_ * bytes_; }

  std::byte* at(int peer, const void* own, std::size_t bytes) const {
    const std::size_t offset = static_cast<const std::byte*>(own) - own_;
    require(peer >= 0 && peer < ranks_ && offset < bytes_ && bytes <= bytes_ - offset, "a range of symmetric memory");
    return all_.get() + peer * bytes_ + offset;
  }

  std::size_t bytes_;
  int ranks_;
  topocoll::Mapping all_;
  std::byte* own_;
};

class StandInNvshmem final : public Nvshmem {
 public:
  Invitation invite() override { return invite_to_file(); }
  std::unique_ptr<SymmetricMemory> join(const Invitation& invitation, int rank, int ranks, std::size_t bytes) override {
    return std::make_unique<StandInMemory>(file_of(invitation), rank, ranks, bytes);
  }
};

}  // namespace
}  // namespace stand_in

topocoll::gpu::Nvshmem* topocoll_nvshmem_module() { return new stand_in::StandInNvshmem; }
