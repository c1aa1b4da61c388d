// The C++ API's forms beside the interposer and the host MPI: mpirun -n 2 bench_api
#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>
#include <vector>

#include <topocoll/topocoll.hpp>

#include "transport/host_mpi.hpp"

namespace {

using topocoll::Communicator;
using topocoll::host;
using Batch = std::function<void(int calls)>;

Batch batch_of(auto call) {
  return [call](int calls) {
    for (int made = 0; made < calls; ++made) call();
  };
}

/// Batches of calls back to back. The contenders take turns, a different one first in each round.
void print_medians(const Communicator& world, const char* name, std::size_t bytes,
                   const std::vector<Batch>& contenders) {
  constexpr std::size_t rounds = 101;
  const int calls = static_cast<int>(std::clamp<std::size_t>((1 << 20) / bytes, 4, 500));
  std::vector<std::vector<double>> seconds(contenders.size());
  for (std::size_t turn = 0; turn < rounds * contenders.size(); ++turn) {
    const std::size_t which = (turn + turn / contenders.size()) % contenders.size();
    contenders[which](2);
    const double start = MPI_Wtime();
    contenders[which](calls);
    seconds[which].push_back(world.allreduce(MPI_Wtime() - start, topocoll::Max{}) / calls);
  }
  if (world.rank() != 0) return;
  std::printf("%-18s %8zu", name, bytes);
  for (std::vector<double>& samples : seconds) {
    std::ranges::sort(samples);
    std::printf(" %11.3f", samples[rounds / 2] * 1e6);
  }
  std::printf("\n");
}

/// `plain` takes MPI's function, and `call` the calls of one form.
void compare(const Communicator& world, const char* name, std::size_t bytes, auto of_host, auto interposed, auto plain,
             auto call) {
  topocoll::Persistent kept = call(world.persistent());
  print_medians(world, name, bytes,
                {batch_of([&] { plain(of_host); }), batch_of([&] { plain(interposed); }),
                 batch_of([&] { call(world); }), batch_of([&] { kept.run(); }), batch_of([&] {
                   kept.start();
                   kept.wait();
                 }),
                 batch_of([&] { call(world.nonblocking()).wait(); })});
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void add_doubles(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  for (int index = 0; index < *count; ++index) static_cast<double*>(inout)[index] += static_cast<double*>(in)[index];
}

void compare_at(const Communicator& world, int count, MPI_Op users) {
  MPI_Comm comm = world.handle();
  const std::vector<double> in(count, 1);
  std::vector<double> out(count);
  const auto compare_sums = [&](const char* name, MPI_Op handle, auto op) {
    compare(
        world, name, count * sizeof(double), host().Allreduce, MPI_Allreduce,
        [&](auto allreduce) { allreduce(in.data(), out.data(), count, MPI_DOUBLE, handle, comm); },
        [&](const auto& calls) { return calls.allreduce(in, out, op); });
  };
  compare_sums("allreduce", MPI_SUM, std::plus<>{});
  compare_sums("allreduce, lambda", users, topocoll::Commutative{[](double a, double b) { return a + b; }});

  const std::vector<int> counts(world.size(), count);
  std::vector<int> starts(world.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<double> all(in.size() * world.size());
  compare(
      world, "allgatherv", all.size() * sizeof(double), host().Allgatherv, MPI_Allgatherv,
      [&](auto gather) {
        gather(in.data(), count, MPI_DOUBLE, all.data(), counts.data(), starts.data(), MPI_DOUBLE, comm);
      },
      [&](const auto& calls) { return calls.allgatherv(in, all, counts); });
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  const Communicator world(MPI_COMM_WORLD);
  MPI_Op users = MPI_OP_NULL;
  MPI_Op_create(add_doubles, 1, &users);
  if (world.rank() == 0)
    std::printf("%-18s %8s %11s %11s %11s %11s %11s %11s\n", "microseconds", "bytes", "host MPI", "interposer",
                "blocking", "run", "start, wait", "nonblocking");
  for (const int count : {1, 128, 4096, 131072}) compare_at(world, count, users);
  MPI_Op_free(&users);
  return MPI_Finalize();
}
