// One-sided updates, completed by a fence built on reduce-scatter, after Träff (2005): mpirun -n 4 fence
//
// A target does not know who has written to it. Each rank therefore flags its targets, and a sum reduce-scatter of the
// flags tells every rank how many origins to expect. No rank exchanges a message with all the others.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <vector>

#include <topocoll/topocoll.hpp>

namespace {

class Window {
 public:
  Window(const topocoll::Communicator& ranks, std::span<long> memory) : comm_(ranks.duplicate()), memory_(memory) {}

  /// Takes effect in the next fence.
  void accumulate(int target, std::size_t index, long value) { updates_[target].push_back({index, value}); }

  void fence() {
    std::vector<int> is_target(comm_.size());
    for (const auto& [target, updates] : updates_) is_target[target] = 1;
    int origins = 0;
    comm_.reduce_scatter_block(is_target, origins, std::plus<>{});

    // Every rank has now entered this fence, so none can mistake these messages for those of the last one.
    std::vector<MPI_Request> sends;
    for (const auto& [target, updates] : updates_)
      MPI_Isend(updates.data(), static_cast<int>(updates.size() * sizeof(Update)), MPI_BYTE, target, 0, comm_.handle(),
                &sends.emplace_back());
    for (; origins > 0; --origins)
      for (const Update& update : receive_from_anyone()) memory_[update.index] += update.value;
    MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
    updates_.clear();
  }

 private:
  struct Update {
    std::size_t index;
    long value;
  };

  /// Neither the sender nor the length is known, which is a job for MPI itself.
  std::vector<Update> receive_from_anyone() const {
    MPI_Status status;
    int bytes = 0;
    MPI_Probe(MPI_ANY_SOURCE, 0, comm_.handle(), &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    std::vector<Update> updates(bytes / sizeof(Update));
    MPI_Recv(updates.data(), bytes, MPI_BYTE, status.MPI_SOURCE, 0, comm_.handle(), MPI_STATUS_IGNORE);
    return updates;
  }

  topocoll::Communicator comm_;
  std::span<long> memory_;
  std::map<int, std::vector<Update>> updates_;
};

/// All ranks draw the same few updates, so that each knows what its memory must hold after every fence.
bool fences_are_right(const topocoll::Communicator& world) {
  std::vector<long> memory(16);
  std::vector<long> expected = memory;
  Window window(world, memory);
  std::minstd_rand random;
  bool is_right = true;
  for (int epoch = 0; epoch < 100; ++epoch) {
    for (int update = 0; update < epoch % 7; ++update) {
      const int origin = static_cast<int>(random() % world.size());
      const int target = static_cast<int>(random() % world.size());
      const std::size_t index = random() % memory.size();
      if (origin == world.rank()) window.accumulate(target, index, epoch);
      if (target == world.rank()) expected[index] += epoch;
    }
    window.fence();
    is_right = is_right && memory == expected;
  }
  return world.allreduce(is_right, std::logical_and<>{});
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  const topocoll::Communicator world(MPI_COMM_WORLD);
  const bool is_right = fences_are_right(world);
  if (world.rank() == 0) std::printf("100 fences: %s\n", is_right ? "right" : "WRONG");
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
