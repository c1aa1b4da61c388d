#include "topocoll/window.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "runtime/device/backends/joining.hpp"
#include "transport/device/modules.hpp"
#include "transport/private_comm.hpp"

namespace topocoll::detail {
namespace {

/// Offsets in a rank's part. All before the slots starts as zero bytes.
struct WindowLayout {
  WindowLayout(std::size_t ranks, std::size_t signal_count, std::size_t bytes)
      : signals(arrivals + 2 * ranks * sizeof(std::uint64_t)),
        table(signals + signal_count * sizeof(std::uint64_t)),
        slots((table + ranks * sizeof(void*)) / alignment * alignment + alignment),
        data(slots + 2 * ranks * WindowView::slot_bytes),
        end(data + bytes) {}

  static constexpr std::size_t alignment = 256;
  static constexpr std::size_t arrivals = sizeof(std::uint64_t);
  std::size_t signals;
  std::size_t table;
  std::size_t slots;
  std::size_t data;
  std::size_t end;
};

}  // namespace

class WindowMemory::Parts {
 public:
  Parts(MPI_Comm comm, const WindowLayout& layout, Fabric fabric) : comm_(PrivateComm::split(comm, 0)) {
    const std::vector<std::size_t> ends = allgather_values(layout.end, comm_);
    const std::vector<std::size_t> tables = allgather_values(layout.table, comm_);
    if (std::ranges::count(ends, layout.end) < std::ssize(ends) ||
        std::ranges::count(tables, layout.table) < std::ssize(ends))
      throw std::runtime_error("a window needs the same bytes and signals on all ranks");
    try {
      fabric == Fabric::ipc ? map_all(layout) : void(symmetric_ = join_nvshmem(comm_, layout.end));
    } catch (const Unavailable& unavailable) {
      unmap_all();
      throw std::runtime_error((fabric == Fabric::ipc ? "a window over CUDA IPC " : "a window over NVSHMEM ") +
                               unavailable.reason);
    }
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() { unmap_all(); }

  std::byte* start() const { return symmetric_ ? symmetric_->data() : own_; }

 private:
  void map_all(const WindowLayout& layout) {
    if (size_of(PrivateComm::node_of(comm_)) < size_of(comm_)) throw Unavailable{"needs all ranks on one host"};
    std::optional<gpu::IpcHandle> handle;
    on_all_or_none(comm_, [&] {
      own_ = gpu::driver().allocate(gpu::Space::device, gpu::rounded_for_sharing(layout.end));
      handle = gpu::driver().share(own_);
    });
    const auto handles = allgather_values(handle, comm_);
    on_all_or_none(comm_, [&] {
      for (int rank = 0; rank < std::ssize(handles); ++rank) {
        std::byte* const start = rank == rank_in(comm_) ? own_
                                 : handles[rank]        ? gpu::driver().open(*handles[rank])
                                                        : nullptr;
        if (!start) throw std::runtime_error("a peer's GPU is out of reach");
        starts_.push_back(start);
      }
      std::vector<std::byte> head(layout.slots);
      std::memcpy(&head[layout.table], starts_.data(), starts_.size() * sizeof(void*));
      gpu::driver().copy({own_, head.data(), head.size()}, nullptr);
      gpu::driver().finish(nullptr);
    });
  }

  /// Memory must not be freed while a peer has it open. A peer closes it when its own kernels are over.
  void unmap_all() {
    for (std::byte* const start : starts_)
      if (start != own_) gpu::driver().close(start);
    host().Barrier(comm_);
    if (own_) gpu::driver().release(gpu::Space::device, own_);
  }

  PrivateComm comm_;
  std::unique_ptr<gpu::SymmetricMemory> symmetric_;
  std::byte* own_ = nullptr;
  std::vector<std::byte*> starts_;
};

WindowMemory::WindowMemory(MPI_Comm comm, std::size_t bytes, int signals, Fabric fabric) {
  if (signals < 0 || bytes > PTRDIFF_MAX)
    throw std::invalid_argument("a window's bytes and signals cannot be negative");
  const WindowLayout layout(size_of(comm), signals, bytes);
  parts_ = std::make_unique<Parts>(comm, layout, fabric);
  std::byte* const start = parts_->start();
  const auto words_at = [&](std::size_t offset) { return reinterpret_cast<std::uint64_t*>(start + offset); };
  view_ = {.rank = rank_in(comm),
           .size = size_of(comm),
           .signal_count = signals,
           .data_bytes = bytes,
           .start = start,
           .start_of_rank = fabric == Fabric::ipc ? reinterpret_cast<std::byte* const*>(start + layout.table) : nullptr,
           .rounds = words_at(0),
           .arrivals = words_at(WindowLayout::arrivals),
           .signals = words_at(layout.signals),
           .slots = start + layout.slots,
           .data = start + layout.data};
}

WindowMemory::~WindowMemory() {
  int finalized = 0;
  PMPI_Finalized(&finalized);
  if (finalized) static_cast<void>(parts_.release());  // the ranks can no longer agree on its end
}

}  // namespace topocoll::detail
