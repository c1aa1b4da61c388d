// Buffers from MPI_Alloc_mem, which the ranks of a host may read and write in each other's memory.
#include <algorithm>
#include <span>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "case.hpp"

namespace cases {
namespace {

constexpr int allocated_ints = 300'000;

std::span<int> allocate(MPI_Info info = MPI_INFO_NULL) {
  int* memory = nullptr;
  MPI_Alloc_mem(allocated_ints * sizeof(int), info, &memory);
  return {memory, allocated_ints};
}

void expect_only(std::span<const int> data, int value, const std::string& what) {
  require(std::ranges::count(data, value) == std::ssize(data), what);
}

void check_sum_and_broadcast(std::span<int> in, std::span<int> out, int value) {
  std::ranges::fill(in, value + rank_in());
  MPI_Allreduce(in.data(), out.data(), allocated_ints, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  expect_only(out, size_of() * value + size_of() * (size_of() - 1) / 2, "the sum of fresh values");
  const int root = value % size_of();
  MPI_Bcast(in.data(), allocated_ints, MPI_INT, root, MPI_COMM_WORLD);
  expect_only(in, value + root, "the root's fresh values");
}

/// Addresses come back while the peers still have the old memory mapped, and ranks mix it with ordinary memory.
void allocations_come_and_go() {
  MPI_Info info{};
  MPI_Info_create(&info);
  std::vector<int> ordinary(allocated_ints);
  for (int round = 0; round < 12; ++round) {
    const auto in = allocate(round % 4 == 3 ? info : MPI_INFO_NULL);
    const auto out = allocate();
    check_sum_and_broadcast(in, (round + rank_in()) % 3 ? out : ordinary, round);
    MPI_Free_mem((round % 2 ? in : out).data());
    MPI_Free_mem((round % 2 ? out : in).data());
  }
  MPI_Info_free(&info);
}

void child_writes_to_an_allocation() {
  const auto in = allocate();
  const auto out = allocate();
  check_sum_and_broadcast(in, out, 0);
  const pid_t child = fork();
  if (child == 0) {
    std::ranges::fill(in, -1);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  expect_only(in, 0, "the parent's data, whatever its child wrote");
  check_sum_and_broadcast(in, out, 1);
  MPI_Free_mem(in.data());
  MPI_Free_mem(out.data());
}

const Registration allocation_cases{
    {"allocations_come_and_go", allocations_come_and_go},
    {"child_writes_to_an_allocation", child_writes_to_an_allocation},
};

}  // namespace
}  // namespace cases
