// The calls on a stream. This needs a GPU, or the stand-in for one.
#include "case.hpp"

namespace api_test {
namespace {

using topocoll::DeviceArray;

template <class Half>
void check_half_sum(const Communicator& comm) {
  DeviceArray<Half> data(std::vector<Half>(1000, 0.5F));
  comm.on({}).allreduce(in_place, data, std::plus<>{});
  expect(data.download() == std::vector<Half>(1000, 0.5F * static_cast<float>(comm.size())), "a sum of 16-bit reals");
}

void streams(const Communicator& comm) {
  const int rank = comm.rank();
  const int size = comm.size();
  const auto calls = comm.on({});
  check_half_sum<topocoll::Float16>(comm);
  check_half_sum<topocoll::BFloat16>(comm);

  const Numbers counts = counting(size, 1);
  const int total = size * (size + 1) / 2;
  DeviceArray<int> mine(counting(rank + 1, rank * (rank + 1) / 2));
  DeviceArray<int> all(total);
  calls.allgatherv(mine, all, counts);
  calls.reduce_scatter(all, counts, mine, std::plus<>{});
  expect(mine.download() == counting(rank + 1, size * rank * (rank + 1) / 2, size), "one call's result in the next");

  DeviceArray<int> three(counting(3, 10 * rank));
  const auto element = [&](int index) { return std::span(three).subspan(index, 1); };
  const int previous = (rank + size - 1) % size;
  calls.grouped([&](const auto& group) {
    group.send(element(0), (rank + 1) % size);
    group.send(element(0), topocoll::no_rank);
    group.allreduce(in_place, element(2), topocoll::Max{});
    group.receive(element(1), previous);
  });
  expect(three.download() == Numbers{10 * rank, 10 * previous, 10 * (size - 1) + 2}, "a group");

  if (rank == 0) return;
  topocoll::MulticastGroup(comm, counting(size - 1, 1)).on({}).multicast(element(0), size - 1);
  expect(three.download().front() == 10 * (size - 1), "a multicast");
}

const Registration stream_cases{{"streams", streams, When::named}};

}  // namespace
}  // namespace api_test
