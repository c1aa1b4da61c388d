// The C++ API, which must work with and without the interposer.
#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include <topocoll/topocoll.hpp>

namespace {

using Numbers = std::vector<int>;

/// x becomes scale * x + shift. Composing these does not commute.
struct Affine {
  int scale;
  int shift;

  bool operator==(const Affine&) const = default;
};

template <class In, class Out>
concept Summable = requires(topocoll::Communicator world, In in, Out out) {
  world.allreduce(in, out, std::plus<>{});
};
static_assert(Summable<Numbers, std::span<int>>);
static_assert(!Summable<Numbers, std::vector<double>> && !Summable<Numbers, std::span<const int>>);
static_assert(!Summable<std::vector<Affine>, std::vector<Affine>>);

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "wrong: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

Numbers counting(int count, int first, int step = 1) {
  Numbers numbers(count);
  for (int index = 0; index < count; ++index) numbers[index] = first + index * step;
  return numbers;
}

void check_reductions(const topocoll::Communicator& world) {
  const int rank = world.rank();
  const int size = world.size();
  const int rank_sum = size * (size - 1) / 2;
  const Numbers in = counting(size, rank);
  Numbers out(size);
  world.allreduce(in, out, std::plus<>{});
  expect(out == counting(size, rank_sum, size), "allreduce");

  Numbers at_root = rank == 0 ? in : Numbers{};
  world.reduce(rank == 0 ? at_root : in, at_root, topocoll::Max{}, 0);
  expect(rank != 0 || at_root == counting(size, size - 1), "reduce in place");

  std::array<int, 1> one{-1};
  world.exscan(std::array{rank + 1}, one, std::plus<>{});
  expect(rank == 0 || one[0] == rank * (rank + 1) / 2, "exscan");
  world.reduce_scatter_block(in, one, std::plus<int>{});
  expect(one[0] == rank_sum + size * rank, "reduce_scatter_block");

  const auto then = [](Affine a, Affine b) { return Affine{a.scale * b.scale, a.shift * b.scale + b.shift}; };
  std::array steps{Affine{2, rank}};
  world.scan(steps, steps, then);
  Affine expected{1, 0};
  for (int earlier = 0; earlier <= rank; ++earlier) expected = then(expected, {2, earlier});
  expect(steps[0] == expected, "scan with a lambda");
}

void check_movements(const topocoll::Communicator& world) {
  const int rank = world.rank();
  const int size = world.size();
  const int root = size - 1;
  Numbers all = counting(size, rank);
  world.bcast(all, root);
  expect(all == counting(size, root), "bcast");

  std::array<int, 1> one{};
  world.scatter(all, one, root);
  expect(one[0] == root + rank, "scatter");
  world.gather(std::array{3 * rank}, all, root);
  expect(rank != root || all == counting(size, 0, 3), "gather");
  world.allgather(std::array{rank * size}, all);
  expect(all == counting(size, 0, size), "allgather");

  all = counting(size, rank * size);
  world.alltoall(all, all);
  expect(all == counting(size, rank, size), "alltoall in place");
}

/// Rank 0 keeps to ordinary memory.
void check_allocator(const topocoll::Communicator& world) {
  constexpr int count = 100'000;
  std::vector<int, topocoll::Allocator<int>> shared(count, 1);
  Numbers ordinary(count, 1);
  const std::span<int> data = world.rank() == 0 ? std::span(ordinary) : std::span(shared);
  world.allreduce(data, data, std::plus<>{});
  expect(std::ranges::count(data, world.size()) == count, "allreduce in allocated memory");
}

bool refuses_wrong_size(const topocoll::Communicator& world) {
  try {
    world.allgather(Numbers(2), Numbers(1));
    return false;
  } catch (const std::invalid_argument&) {
    return true;
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test
  MPI_Init(&argc, &argv);
  const topocoll::Communicator world(MPI_COMM_WORLD);
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world.rank(), &reversed);
  for (const topocoll::Communicator& comm : {world, topocoll::Communicator(reversed)}) {
    expect(refuses_wrong_size(comm), "a range of the wrong size");
    check_reductions(comm);
    check_movements(comm);
    check_allocator(comm);
    comm.barrier();
  }
  MPI_Comm_free(&reversed);
  return MPI_Finalize();
}
