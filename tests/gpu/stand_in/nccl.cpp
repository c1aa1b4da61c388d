#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "stand_in.hpp"

namespace stand_in {
namespace {

constexpr int most_ranks = 16;

/// One direction between two ranks. A message is over for its sender only when the receiver has all of it.
struct Pipe {
  std::atomic<std::size_t> filled;
  std::size_t message_bytes;
  std::array<std::byte, 1 << 20> bytes;
};

struct Board {
  int arrivals;
  std::array<int, most_ranks> devices;
  std::array<std::array<Pipe, most_ranks>, most_ranks> pipes;
};

struct Flow {
  std::vector<std::byte>* data;
  std::size_t moved = 0;
};

/// A group of calls as one kernel: it reads all inputs, moves them straight to whoever needs them, and then writes.
class GroupKernel {
 public:
  GroupKernel(std::span<const NcclCall> calls, Board& board, int rank, int ranks)
      : board_(board), rank_(rank), ranks_(ranks) {
    for (const NcclCall& call : calls) parts_.push_back({call});
  }

  bool advance() {
    if (!std::exchange(has_started_, true))
      for (Part& part : parts_) start(part);
    bool is_done = true;
    for (auto& [peer, flows] : outflows_) is_done &= pour(flows, board_.pipes[rank_][peer]);
    for (auto& [peer, flows] : inflows_) is_done &= draw(flows, board_.pipes[peer][rank_]);
    if (is_done) std::ranges::for_each(parts_, finish);
    return is_done;
  }

 private:
  using enum NcclCall::Kind;
  struct Part {
    NcclCall call;
    std::deque<std::vector<std::byte>> sent{};
    std::deque<std::vector<std::byte>> received{};
  };

  bool flows(const NcclCall& call, int from, int to) const {
    if (call.kind == send) return from == rank_ && to == call.peer;
    if (call.kind == receive) return from == call.peer && to == rank_;
    if (call.kind == broadcast) return from == call.peer;
    return call.kind != reduce || to == call.peer;
  }

  void start(Part& part) {
    const NcclCall& call = part.call;
    for (int peer = 0; peer < ranks_; ++peer) {
      if (flows(call, rank_, peer)) {
        const std::size_t offset = call.kind == reduce_scatter ? peer * call.bytes : 0;
        const std::byte* const data = reach(call.input + offset, call.bytes, Reach::from_kernels);
        outflows_[peer].push_back({&part.sent.emplace_back(data, data + call.bytes)});
      }
      if (flows(call, peer, rank_)) inflows_[peer].push_back({&part.received.emplace_back(call.bytes)});
    }
  }

  static bool pour(std::deque<Flow>& flows, Pipe& pipe) {
    while (!flows.empty() && pipe.filled == 0) {
      auto& [data, moved] = flows.front();
      const std::size_t bytes = std::min(data->size() - moved, pipe.bytes.size());
      if (bytes == 0) {
        flows.pop_front();
        continue;
      }
      std::memcpy(pipe.bytes.data(), data->data() + moved, bytes);
      pipe.message_bytes = data->size();
      moved += bytes;
      pipe.filled = bytes;
    }
    return flows.empty();
  }

  static bool draw(std::deque<Flow>& flows, Pipe& pipe) {
    if (const std::size_t bytes = flows.empty() ? 0 : pipe.filled.load(); bytes > 0) {
      auto& [data, moved] = flows.front();
      require(pipe.message_bytes == data->size(), "that both ends of an NCCL call agree on its size");
      std::memcpy(data->data() + moved, pipe.bytes.data(), bytes);
      if ((moved += bytes) == data->size()) flows.pop_front();
      pipe.filled = 0;
    }
    return flows.empty();
  }

  static void finish(const Part& part) {
    const NcclCall& call = part.call;
    for (std::size_t index = 0; index < part.received.size(); ++index) {
      std::byte* const target =
          reach(call.output + (call.kind == allgather ? index * call.bytes : 0), call.bytes, Reach::from_kernels);
      if (index == 0 || call.kind == allgather)
        std::memcpy(target, part.received[index].data(), call.bytes);
      else
        reduce_now(call.reduction, {target, target, part.received[index].data(), call.bytes});
    }
  }

  Board& board_;
  int rank_;
  int ranks_;
  std::deque<Part> parts_;
  bool has_started_ = false;
  std::map<int, std::deque<Flow>> outflows_;
  std::map<int, std::deque<Flow>> inflows_;
};

class StandInTeam final : public NcclTeam {
 public:
  StandInTeam(const Invitation& invitation, int rank, int ranks)
      : mapping_(file_of(invitation)->map(0, sizeof(Board))),
        board_(*reinterpret_cast<Board*>(mapping_.get())),
        rank_(rank),
        ranks_(ranks) {
    board_.devices.at(rank) = current_device();
    meet(reinterpret_cast<std::byte*>(&board_.arrivals), ranks);
    require(std::count(board_.devices.begin(), board_.devices.begin() + ranks, current_device()) == 1,
            "that NCCL has one rank on each device");
    if (has_quirk("no_nccl") && current_device() == 1) throw std::runtime_error("the stand-in has no NCCL");
  }

  void launch(std::span<const NcclCall> calls, StreamHandle stream) override {
    require_current(stream);
    require_valid(calls);
    enqueue(stream, [kernel = std::make_shared<GroupKernel>(calls, board_, rank_, ranks_), mapping = mapping_] {
      return kernel->advance();
    });
  }
  void check() override {}

 private:
  void require_valid(std::span<const NcclCall> calls) const {
    const auto overlap = [](const std::byte* a, std::size_t a_bytes, const std::byte* b, std::size_t b_bytes) {
      return a && b && a < b + b_bytes && b < a + a_bytes;
    };
    for (const NcclCall& call : calls) {
      require(call.bytes > 0 && call.peer >= 0 && call.peer < ranks_ && nccl_has(call.reduction),
              "a call that NCCL has");
      const std::size_t inputs = call.kind == NcclCall::Kind::reduce_scatter ? ranks_ : 1;
      const std::size_t outputs = call.kind == NcclCall::Kind::allgather ? ranks_ : 1;
      const bool is_in_place =
          call.input + (inputs > 1 ? rank_ * call.bytes : 0) == call.output + (outputs > 1 ? rank_ * call.bytes : 0);
      for (const NcclCall& other : calls)
        require(!overlap(call.input, inputs * call.bytes, other.output, outputs * other.bytes) ||
                    (&call == &other && is_in_place),
                "buffers that are apart, or in place in NCCL's way");
    }
  }

  std::shared_ptr<std::byte> mapping_;
  Board& board_;
  int rank_;
  int ranks_;
};

class StandInNccl final : public Nccl {
 public:
  Invitation invite() override { return invite_to_file(); }
  std::unique_ptr<NcclTeam> join(const Invitation& invitation, int rank, int ranks) override {
    return std::make_unique<StandInTeam>(invitation, rank, ranks);
  }
};

}  // namespace
}  // namespace stand_in

topocoll::gpu::Nccl* topocoll_nccl_module() { return new stand_in::StandInNccl; }
