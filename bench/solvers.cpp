// The example solvers on topocoll, beside the same code straight on MPI: mpirun -n 2 bench_solvers [SIDE]...
// As bench_solvers_gpu, beside the same code straight on NCCL.
#include <algorithm>
#include <array>
#include <numeric>

#include "conjugate_gradient.hpp"
#include "jacobi.hpp"

#ifdef __CUDACC__
#include <nccl.h>
#endif

namespace {

#ifdef __CUDACC__

/// The calls that the solvers make, as one would write them on NCCL.
class Straight {
 public:
  static constexpr const char* name = "NCCL";

  Straight(const Processor& processor, const topocoll::Communicator& world) : stream_(processor.stream()) {
    ncclUniqueId id;
    if (world.rank() == 0) check(ncclGetUniqueId(&id));
    world.bcast(id, 0);
    check(ncclCommInitRank(&comm_, world.size(), id, world.rank()));
  }
  ~Straight() { ncclCommDestroy(comm_); }

  template <class Describe>
  void grouped(Describe describe) const {
    ncclGroupStart();
    describe(*this);
    check(ncclGroupEnd());
  }
  void send(std::span<const double> data, int to) const {
    if (to != MPI_PROC_NULL) ncclSend(data.data(), data.size(), ncclDouble, to, comm_, stream_);
  }
  void receive(std::span<double> data, int from) const {
    if (from != MPI_PROC_NULL) ncclRecv(data.data(), data.size(), ncclDouble, from, comm_, stream_);
  }
  void allreduce(topocoll::InPlace, std::span<double> data, std::plus<>) const {
    check(ncclAllReduce(data.data(), data.data(), data.size(), ncclDouble, ncclSum, comm_, stream_));
  }
  void allgatherv(topocoll::InPlace, std::span<double> data, const std::vector<int>& counts) const {
    ncclGroupStart();
    double* block = data.data();
    for (int root = 0; root < std::ssize(counts); block += counts[root++])
      ncclBroadcast(block, block, counts[root], ncclDouble, root, comm_, stream_);
    check(ncclGroupEnd());
  }

 private:
  static void check(ncclResult_t result) {
    if (result != ncclSuccess) throw std::runtime_error(ncclGetErrorString(result));
  }

  cudaStream_t stream_;
  ncclComm_t comm_ = nullptr;
};

#else

/// The calls that the solvers make, as one would write them on MPI. This program is not linked to the interposer.
class Straight {
 public:
  static constexpr const char* name = "MPI";

  Straight(const Processor& /*processor*/, const topocoll::Communicator& world)
      : comm_(world.handle()), starts_(world.size()) {}

  template <class Describe>
  void grouped(Describe describe) const {
    requests_.clear();
    describe(*this);
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }
  void send(std::span<const double> data, int to) const {
    MPI_Isend(data.data(), static_cast<int>(data.size()), MPI_DOUBLE, to, 0, comm_, &requests_.emplace_back());
  }
  void receive(std::span<double> data, int from) const {
    MPI_Irecv(data.data(), static_cast<int>(data.size()), MPI_DOUBLE, from, 0, comm_, &requests_.emplace_back());
  }
  void allreduce(topocoll::InPlace /*in*/, std::span<double> data, std::plus<> /*op*/) const {
    MPI_Allreduce(MPI_IN_PLACE, data.data(), static_cast<int>(data.size()), MPI_DOUBLE, MPI_SUM, comm_);
  }
  void allgatherv(topocoll::InPlace /*in*/, std::span<double> data, const std::vector<int>& counts) const {
    std::exclusive_scan(counts.begin(), counts.end(), starts_.begin(), 0);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, data.data(), counts.data(), starts_.data(), MPI_DOUBLE, comm_);
  }

 private:
  MPI_Comm comm_;
  mutable std::vector<MPI_Request> requests_;
  mutable std::vector<int> starts_;
};

#endif

/// Passes a solver's calls to one of the two. The solver is thus compiled once: two copies of its loops differ in speed
/// by more than their communication takes.
template <class Ours>
struct Either {
  template <class... Arguments>
  void grouped(Arguments&&... arguments) const {
    uses_ours ? ours.grouped(arguments...) : straight.grouped(arguments...);
  }
  template <class... Arguments>
  void allreduce(Arguments&&... arguments) const {
    uses_ours ? ours.allreduce(arguments...) : straight.allreduce(arguments...);
  }
  template <class... Arguments>
  void allgatherv(Arguments&&... arguments) const {
    uses_ours ? ours.allgatherv(arguments...) : straight.allgatherv(arguments...);
  }

  const Ours& ours;
  const Straight& straight;
  bool uses_ours;
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The two take turns on one solver, so that they work on the same memory, and each goes first half of the time.
/// A solver is replaced before it converges, since denormal numbers would then set the pace.
template <class Solver>
void compare(const char* name, const topocoll::Communicator& world, const Processor& processor,
             const Straight& straight, std::size_t side) {
  constexpr int solvers = 20;
  constexpr int rounds = 6;
  constexpr int steps = 4;
  const auto calls = processor.calls(world);
  std::vector<double> theirs;
  std::vector<double> ratios;
  for (int made = 0; made < solvers; ++made) {
    Solver solver(processor, {side, world.rank(), world.size()});
    std::array<double, 2> seconds{};
    for (int turn = 0; turn < 2 * rounds; ++turn) {
      const Either<decltype(calls)> way{calls, straight, (turn + turn / 2) % 2 == 1};
      const auto take_steps = [&](int count) {
        for (int step = 0; step < count; ++step) solver.step(way);
        processor.finish();
      };
      take_steps(1);
      const double start = MPI_Wtime();
      take_steps(steps);
      seconds[way.uses_ours ? 1 : 0] = world.allreduce(MPI_Wtime() - start, topocoll::Max{}) / steps;
      if (turn % 2 == 0) continue;
      theirs.push_back(seconds[0]);
      ratios.push_back(seconds[1] / seconds[0]);
    }
  }
  if (world.rank() == 0)
    std::printf("%-18s %6zu %12.2f %+15.1f%%\n", name, side, median(theirs) * 1e6, (median(ratios) - 1) * 100);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  {
    const topocoll::Communicator world(MPI_COMM_WORLD);
    const Processor processor(world);
    const Straight straight(processor, world);
    std::vector<std::size_t> sides;
    for (int index = 1; index < argc; ++index) sides.push_back(std::max(std::atol(argv[index]), long{world.size()}));
    if (sides.empty()) sides = {32, 128, 512};
    if (world.rank() == 0) std::printf("%-18s %6s %4s us/step %16s\n", "solver", "side", Straight::name, "topocoll");
    for (const std::size_t side : sides) {
      compare<Jacobi>("jacobi", world, processor, straight, side);
      compare<ConjugateGradient>("conjugate_gradient", world, processor, straight, side);
    }
  }
  return MPI_Finalize();
}
