#include <functional>
#include <vector>

#include <topocoll/topocoll.hpp>

int main() {
  MPI_Init(nullptr, nullptr);
  const topocoll::Communicator world(MPI_COMM_WORLD);
  const std::vector ones(3, 1);
  std::vector sums(3, 0);
  world.allreduce(ones, sums, std::plus<>{});
  const bool is_right = sums == std::vector(3, world.size());
  MPI_Finalize();
  return is_right ? 0 : 1;
}
