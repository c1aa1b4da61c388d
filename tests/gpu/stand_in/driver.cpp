#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>

#include <unistd.h>

#include "stand_in.hpp"
#include "topocoll/half.hpp"
#include "transport/device/elementwise.hpp"

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<std::atomic<bool>> has_happened = std::make_shared<std::atomic<bool>>(true);
};

namespace stand_in {
namespace {

/// The real kernels' code, on a grid whose size divides nothing.
struct HostKernels {
  using Float16 = topocoll::Float16;
  using BFloat16 = topocoll::BFloat16;

  template <topocoll::Operator op, class T>
  static void run(const Operands& operands) {
    constexpr std::size_t threads = 3;
    for (std::size_t thread = 0; thread < threads; ++thread) reduce_share<op, T>(operands, thread, threads);
  }
};

bool are_apart(const std::byte* a, const std::byte* b, std::size_t bytes) { return a + bytes <= b || b + bytes <= a; }

class StandInDriver final : public Driver {
 public:
  int device_count() override { return stand_in::device_count; }
  std::optional<int> device_of(const void* address) override { return stand_in::device_of(address); }
  int current_device() override { return stand_in::current_device(); }
  Context enter(int device) override {
    return reinterpret_cast<Context>(&contexts_.at(std::exchange(stand_in::current_device(), device)));
  }
  void leave(Context outer) override {
    stand_in::current_device() = static_cast<int>(reinterpret_cast<char*>(outer) - contexts_.data());
  }
  Uuid uuid_of(int device) override { return {static_cast<char>(device)}; }
  PciAddress pci_address_of(int device) override {
    PciAddress address{};
    std::snprintf(address.data(), address.size(), "0000:%02X:00.0", (2 * device + 1) & 0xff);
    return address;
  }

  std::byte* allocate(Space space, std::size_t bytes) override {
    if (space == Space::pinned) return add_pinned_memory(bytes);
    const auto file = std::make_shared<SharedFile>();
    file->resize(bytes);
    return add_device_memory(file, 0, bytes);
  }
  void release(Space /*space*/, std::byte* allocation) override { remove_memory(allocation); }

  std::optional<IpcHandle> share(std::byte* allocation) override {
    const SharedFile::Handle file = handle_of(allocation);
    IpcHandle handle{};
    std::memcpy(handle.data(), &file, sizeof file);
    return handle;
  }
  std::byte* open(const IpcHandle& theirs) override {
    SharedFile::Handle handle;
    std::memcpy(static_cast<void*>(&handle), theirs.data(), sizeof handle);
    require(handle.process != getpid(), "that a process does not open its own memory");
    if (has_quirk("half_ipc") && current_device() % 2 == 1) return nullptr;
    const auto file = std::make_shared<SharedFile>(handle);
    return add_device_memory(file, 0, file->size());
  }
  void close(std::byte* opened) override { remove_memory(opened); }

  StreamHandle make_stream() override { return stand_in::make_stream(); }
  void destroy(StreamHandle /*stream*/) override {}
  bool is_idle(StreamHandle stream) override { return or_yield(stand_in::is_idle(stream)); }
  bool is_capturing(StreamHandle /*stream*/) override { return false; }
  void finish(StreamHandle stream) override {
    while (!is_idle(stream)) continue;
  }

  Event make_event() override { return new CUevent_st; }
  void destroy(Event event) override { delete event; }
  void record(Event event, StreamHandle stream) override {
    require_current(stream);
    event->has_happened = std::make_shared<std::atomic<bool>>(false);
    enqueue(stream, [flag = event->has_happened] { return *flag = true; });
  }
  bool has_happened(Event event) override { return or_yield(*event->has_happened); }
  void hold(StreamHandle stream, Event event) override {
    enqueue(stream, [flag = event->has_happened] { return flag->load(); });
  }

  void copy(const Rows& rows, StreamHandle stream) override {
    require(rows.bytes > 0 && (rows.count == 1 || rows.pitch >= rows.bytes), "rows that do not overlap");
    require(are_apart(rows.target, rows.source, rows.bytes), "a copy between ranges that are apart");
    enqueue(stream, [rows] {
      const std::size_t span = (rows.count - 1) * rows.pitch + rows.bytes;
      std::byte* const target = reach(rows.target, span, Reach::any_memory);
      const std::byte* const source = reach(rows.source, span, Reach::any_memory);
      for (std::size_t row = 0; row < rows.count; ++row)
        std::memcpy(target + row * rows.pitch, source + row * rows.pitch, rows.bytes);
      return true;
    });
  }

  void reduce(Reduction reduction, const Operands& operands, StreamHandle stream) override {
    require_current(stream);
    require(has_kernel(reduction), "a reduction that has a kernel");
    for (const std::byte* operand : {operands.left, operands.right})
      require(operand == operands.target || are_apart(operand, operands.target, operands.bytes), "no partial overlap");
    enqueue(stream, [=] {
      const auto at = [&](const std::byte* address) { return reach(address, operands.bytes, Reach::from_kernels); };
      reduce_now(reduction, {at(operands.target), at(operands.left), at(operands.right), operands.bytes});
      return true;
    });
  }

 private:
  /// The streams' thread needs a core, as a GPU does not.
  static bool or_yield(bool is_ready) {
    if (!is_ready) std::this_thread::yield();
    return is_ready;
  }

  std::array<char, stand_in::device_count> contexts_{};
};

}  // namespace

void reduce_now(Reduction reduction, const Operands& operands) { KernelTable<HostKernels>::run(reduction, operands); }

}  // namespace stand_in

topocoll::gpu::Driver* topocoll_cuda_module() { return new stand_in::StandInDriver; }
