#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace topocoll {

enum class Memory : std::uint8_t { host, device };

/// What can carry out a call on device memory.
enum class Backend : std::uint8_t {
  staged,     ///< a copy in host memory, and the call that we would make on that
  schedules,  ///< our schedules on device memory
  layered,    ///< NCCL within each node, and our schedules between the nodes
  nccl,
  nvshmem,
  mpi,
};

constexpr auto backend_names =
    std::to_array<std::string_view>({"staged", "schedules", "layered", "nccl", "nvshmem", "mpi"});

constexpr std::string_view name_of(Backend backend) { return backend_names[static_cast<std::size_t>(backend)]; }

class Backends {
 public:
  Backends(std::initializer_list<Backend> members = {}) {
    for (const Backend member : members) add(member);
  }
  /// The host MPI cannot be priced, and NVSHMEM ends the process if it cannot start.
  static Backends automatic() { return {Backend::staged, Backend::schedules, Backend::layered, Backend::nccl}; }

  void add(Backend backend) { members_.set(static_cast<std::size_t>(backend)); }
  void add(Backends others) { members_ |= others.members_; }
  bool has(Backend backend) const { return members_.test(static_cast<std::size_t>(backend)); }
  bool operator==(const Backends&) const = default;

 private:
  std::bitset<backend_names.size()> members_;
};

/// These throw InputError. A list reads "nccl,schedules", and may hold "auto".
Backend parse_backend(std::string_view text);
Backends parse_backends(std::string_view text);
/// Nothing for "any".
std::optional<Memory> parse_memory(std::string_view text);

/// A GPU in seconds and bytes per second. The built-in figures are guesses at a data-centre card on PCIe 4 with NVLink.
struct DeviceModel {
  double launch = 3e-6;                  ///< of the host's time, for each copy or kernel
  double completion = 6e-6;              ///< from then until the host sees that a short one is over
  double turn = 30e-6;                   ///< for a GPU to pass from one process to another
  double memory_bandwidth = 700e9;       ///< of a copy within the device
  double peer_bandwidth = 100e9;         ///< between two devices of a node
  double host_bandwidth = 22e9;          ///< to or from pinned host memory
  double nccl_launch = 8e-6;             ///< of a whole call
  double nccl_step = 1.5e-6;             ///< from one device to the next
  double nccl_network_bandwidth = 1e12;  ///< what NCCL gets of a node's NICs at most

  bool operator==(const DeviceModel&) const = default;
};

}  // namespace topocoll
