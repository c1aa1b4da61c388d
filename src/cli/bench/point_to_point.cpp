#include "cli/bench/point_to_point.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/communicator_state.hpp"
#include "runtime/device/streams.hpp"
#include "runtime/process.hpp"
#include "runtime/version.hpp"
#include "topocoll/topocoll.hpp"
#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"
#include "transport/exchange.hpp"

namespace topocoll::cli::bench {
namespace {

using Payload = std::span<std::uint8_t>;

/// One way to move messages between the two ranks of a pair.
struct Courier {
  std::string backend;
  bool on_device;
  /// Sends or receives `count` equal messages, which lie back to back, all at once.
  std::function<void(bool sends, Payload all, std::size_t count)> carry;
  std::function<void()> select = [] {};
};

Payload message_in(Payload all, std::size_t index, std::size_t count) {
  return all.subspan(index * (all.size() / count), all.size() / count);
}

Courier host_mpi_courier(const Communicator& pair) {
  return {"mpi", false,
          [pair, requests = std::vector<MPI_Request>()](bool sends, Payload all, std::size_t count) mutable {
            const int peer = 1 - pair.rank();
            const int bytes = static_cast<int>(all.size() / count);
            if (count == 1)
              return check(sends ? PMPI_Send(all.data(), bytes, MPI_BYTE, peer, 0, pair.handle())
                                 : PMPI_Recv(all.data(), bytes, MPI_BYTE, peer, 0, pair.handle(), MPI_STATUS_IGNORE));
            requests.resize(count);
            for (std::size_t index = 0; index < count; ++index) {
              void* const data = message_in(all, index, count).data();
              check(sends ? PMPI_Isend(data, bytes, MPI_BYTE, peer, 0, pair.handle(), &requests[index])
                          : PMPI_Irecv(data, bytes, MPI_BYTE, peer, 0, pair.handle(), &requests[index]));
            }
            check(PMPI_Waitall(static_cast<int>(count), requests.data(), MPI_STATUSES_IGNORE));
          }};
}

auto carry_by(auto calls, int peer) {
  return [calls, peer](bool sends, Payload all, std::size_t count) {
    if (count == 1) return sends ? calls.send(all, peer) : calls.receive(all, peer);
    calls.grouped([&](const auto& group) {
      for (std::size_t index = 0; index < count; ++index)
        sends ? group.send(message_in(all, index, count), peer) : group.receive(message_in(all, index, count), peer);
    });
  };
}

std::vector<Courier> couriers_for(const Communicator& pair) {
  const int peer = 1 - pair.rank();
  std::vector<Courier> couriers{host_mpi_courier(pair), {"topocoll", false, carry_by(pair, peer)}};
  CommunicatorState* const state = state_of(pair.handle());
  if (!state || !on_all_ranks(device_count() > 0, pair.handle())) return couriers;
  for (const std::string_view backend : prepare_backends(*state))
    couriers.push_back({std::string(backend), true, carry_by(pair.on(Stream()), peer),
                        [state, backend] { impose_backend(*state, backend); }});
  return couriers;
}

/// One courier's memory and samples, for one size.
class Heat {
 public:
  Heat(const Courier& courier, const Communicator& pair, std::size_t bytes)
      : courier_(courier),
        pair_(pair),
        bytes_(bytes),
        window_(std::clamp<std::size_t>(bytes_under_way / std::max<std::size_t>(bytes, 1), 2, 64)),
        on_host_(bytes * window_),
        on_device_(courier.on_device ? DeviceArray<std::uint8_t>(on_host_.size()) : DeviceArray<std::uint8_t>()) {}

  bool delivers_right() {
    std::vector<std::uint8_t> pattern(on_host_.size());
    for (std::size_t at = 0; at < pattern.size(); ++at) pattern[at] = static_cast<std::uint8_t>(1 + at % 251);
    if (leads()) on_host_ = pattern;
    if (courier_.on_device) on_device_.upload(on_host_);
    seconds_for(1, window_);
    return on_all_ranks((courier_.on_device ? on_device_.download() : on_host_) == pattern, pair_.handle());
  }

  void sample() {
    latencies_.push_back(seconds_for(window_, 1) / static_cast<double>(2 * window_));
    rates_.push_back(static_cast<double>(on_host_.size()) / seconds_for(1, window_));
  }

  const Courier& courier() const { return courier_; }
  double latency() { return median_of(latencies_); }
  double bandwidth() { return median_of(rates_); }

 private:
  static constexpr std::size_t bytes_under_way = std::size_t{16} << 20;

  static double median_of(std::vector<double>& samples) {
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  }
  bool leads() const { return pair_.rank() == 0; }

  /// Round trips. One message is answered in kind, and a window of them by a byte.
  double seconds_for(std::size_t trips, std::size_t messages) {
    const Payload out = (courier_.on_device ? Payload(on_device_) : Payload(on_host_)).first(messages * bytes_);
    const Payload back = messages == 1 ? out : out.first(std::min<std::size_t>(bytes_, 1));
    courier_.select();
    host().Barrier(pair_.handle());
    const double start = PMPI_Wtime();
    for (std::size_t trip = 0; trip < trips; ++trip) {
      courier_.carry(leads(), out, messages);
      courier_.carry(!leads(), back, 1);
    }
    if (courier_.on_device) Stream().synchronize();
    return PMPI_Wtime() - start;
  }

  const Courier& courier_;
  const Communicator& pair_;
  std::size_t bytes_;
  std::size_t window_;
  std::vector<std::uint8_t> on_host_;
  DeviceArray<std::uint8_t> on_device_;
  std::vector<double> latencies_;
  std::vector<double> rates_;
};

class MessageResults {
 public:
  explicit MessageResults(std::FILE* table) : table_(table) {
    print_line("peer", "shares", "memory", "back end", "size", "latency, us", "GB/s");
  }

  void add(int peer, Locality level, std::size_t bytes, Heat& heat, bool is_right) {
    constexpr std::array levels{"cache", "numa", "package", "node", "switch", "group", "machine"};
    const char* const shares = levels[static_cast<std::size_t>(level)];
    const char* const memory = heat.courier().on_device ? "device" : "host";
    faults_ += is_right ? 0 : 1;
    print_line(peer, shares, memory, heat.courier().backend, format_byte_size(bytes),
               is_right ? fmt::format("{:.3f}", heat.latency() * 1e6) : "WRONG",
               is_right ? fmt::format("{:.2f}", heat.bandwidth() / 1e9) : "");
    rows_.push_back({{"peer", peer},
                     {"shares", shares},
                     {"memory", memory},
                     {"backend", heat.courier().backend},
                     {"bytes", bytes},
                     {"latency_seconds", heat.latency()},
                     {"bytes_per_second", heat.bandwidth()},
                     {"correct", is_right}});
  }

  void finish(bool json) const {
    const nlohmann::ordered_json document{{"format", 1}, {"host_mpi", host_mpi_version()}, {"messages", rows_}};
    if (json) fmt::print("{}\n", document.dump(2));
    if (faults_ > 0) throw InputError(fmt::format("wrong results in {} of {} rows", faults_, rows_.size()));
  }

 private:
  void print_line(const auto&... columns) {
    if (!table_) return;
    fmt::print(table_, "{:>6}  {:<8} {:<7} {:<10} {:>8} {:>12} {:>9}\n", columns...);
    std::fflush(table_);
  }

  std::FILE* table_;  // null on all ranks but the first
  nlohmann::ordered_json rows_ = nlohmann::ordered_json::array();
  int faults_ = 0;
};

/// The couriers take turns.
void race(std::vector<Heat>& heats, const Communicator& pair, double seconds) {
  constexpr int least_samples = 7;
  const double end = PMPI_Wtime() + seconds * static_cast<double>(heats.size());
  for (int samples = 0; samples < least_samples || on_all_ranks(PMPI_Wtime() < end, pair.handle()); ++samples)
    for (Heat& heat : heats) heat.sample();
}

}  // namespace

void bench_point_to_point(std::span<const std::size_t> sizes, double seconds, bool json) {
  const Communicator world(MPI_COMM_WORLD);
  if (world.size() < 2) throw InputError("--point-to-point needs at least two ranks");
  const Topology topology = world.topology();
  std::map<Locality, int> peer_by_level;
  for (int rank = 1; rank < world.size(); ++rank) peer_by_level.emplace(topology.nearest_shared(0, rank), rank);

  MessageResults results(world.rank() > 0 ? nullptr : json ? stderr : stdout);
  for (const auto& [level, peer] : peer_by_level) {
    const bool takes_part = world.rank() == 0 || world.rank() == peer;
    const Communicator pair = world.split(takes_part ? 0 : 1);
    if (!takes_part) continue;
    const std::vector<Courier> couriers = couriers_for(pair);
    for (const std::size_t bytes : sizes) {
      std::vector<Heat> heats;
      std::vector<bool> are_right;
      are_right.reserve(couriers.size());
      for (const Courier& courier : couriers)
        are_right.push_back(heats.emplace_back(courier, pair, bytes).delivers_right());
      race(heats, pair, seconds);
      for (std::size_t index = 0; index < heats.size(); ++index)
        results.add(peer, level, bytes, heats[index], are_right[index]);
    }
  }
  if (world.rank() == 0) results.finish(json);
}

}  // namespace topocoll::cli::bench
