// Collectives on device memory, beyond the common cases.
#include <array>
#include <cstring>
#include <random>

#include "gpu_case.hpp"
#include "runtime/reduction/kernels.hpp"
#include "trial.hpp"

namespace cases {
namespace {

namespace gpu = topocoll::gpu;

/// Every collective on contiguous words, which all back ends can be asked for.
void plain_calls() {
  int root = 0;
  for (const long units : {0L, 1L, size_of() + 1L, option("units", 5003)})
    for (const Collective collective : all_collectives)
      for (const bool in_place : {false, true})
        check({.collective = collective,
               .units = units,
               .root = static_cast<int>(option("root", ++root / 2 % size_of())),
               .in_place = in_place,
               .seed = static_cast<Word>(root)});
}

void one_call_each() {
  for (const Collective collective : all_collectives)
    check({.collective = collective,
           .units = 30'011,
           .root = static_cast<int>(option("root", size_of() / 2)),
           .in_place = collective >= Collective::allgather});
}

/// Messages of several pieces on every route, and for allreduce several slabs.
void long_calls() {
  using enum Collective;
  constexpr long words = (18 << 20) / sizeof(Word) + 3;
  check({.collective = allreduce, .units = words, .in_place = true});
  check({.collective = bcast, .units = words, .root = size_of() - 1});
  for (const Collective collective : {reduce_scatter, alltoallv, gather})
    check({.collective = collective, .units = words / 12, .in_place = true, .seed = 1});
}

/// Rank 1 comes to the allreduce only if rank 0, which waits in it, lets the host MPI take the message.
void receive_advances_beside_the_gpu() {
  check({.collective = Collective::allreduce, .units = 1 << 16});
  std::vector<int> data(1 << 18, rank_in());
  const int count = static_cast<int>(data.size());
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) MPI_Irecv(data.data(), count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (rank_in() == 1) {
    sleep_for(0.05);
    MPI_Ssend(data.data(), count, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  check({.collective = Collective::allreduce, .units = 1 << 16});
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(rank_in() != 0 || data.back() == 1, "rank 1's message");
}

void short_string_into_a_longer_device_buffer() {
  DeviceWords words(std::vector(100, rank_in() == 0 ? 7 : -1));
  MPI_Bcast(words.data(), rank_in() == 0 ? 10 : 100, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector expected(100, rank_in() == 0 ? 7 : -1);
  std::fill_n(expected.begin(), 10, 7);
  require(words.fetch() == expected, "ten words, and the rest as it was");
}

void communicators_come_and_go() {
  for (int round = 0; round < 3; ++round) {
    MPI_Comm part{};
    MPI_Comm_split(MPI_COMM_WORLD, round > 0 && rank_in() == round, round == 1 ? -rank_in() : 0, &part);
    for (const Collective collective : {Collective::allreduce, Collective::alltoall, Collective::bcast})
      check({.collective = collective, .comm = part, .units = 70'001, .root = size_of(part) - 1, .in_place = true});
    MPI_Comm_free(&part);
  }
}

/// Needs --streams. The communicator works on afterwards.
void missing_call_is_refused() {
  MPI_Comm comm{};
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  topocoll::impose_backend(*topocoll::state_of(comm), "nccl");
  DeviceWords words({1, 2, 3});
  require(MPI_Scan(MPI_IN_PLACE, words.data(), 3, MPI_INT, MPI_SUM, comm) == MPI_ERR_UNSUPPORTED_OPERATION, "no scan");
  require(MPI_Allreduce(MPI_IN_PLACE, words.data(), 3, MPI_INT, MPI_BXOR, comm) == MPI_ERR_UNSUPPORTED_OPERATION,
          "no MPI_BXOR");
  require(words.fetch() == std::vector{1, 2, 3}, "untouched words");
  topocoll::impose_backend(*topocoll::state_of(comm), "auto");
  check({.collective = Collective::scan, .comm = comm, .units = 3});
  MPI_Comm_free(&comm);
}

struct Element {
  gpu::Scalar scalar;
  topocoll::ElementKind kind;
  std::size_t bytes;
};

/// Random bytes without bits 2 and 6 make no NaN or infinity, whose payloads may differ.
void check_kernel(const Element& element, topocoll::Operator op, std::array<std::size_t, 3> offsets,
                  std::size_t count) {
  constexpr std::size_t stride = 8192;
  std::minstd_rand random(offsets[0] + count);
  std::vector<int> memory(3 * stride / sizeof(int));
  const bool is_integer = element.scalar <= gpu::Scalar::uint64;
  for (int& word : memory)
    word = random() % 4 == 0 ? 0 : static_cast<int>(random() * 2654435761U & (is_integer ? ~0U : 0xbbbbbbbb));
  std::vector<int> expected = memory;
  const auto operands = [&](void* start) {
    auto* const bytes = static_cast<std::byte*>(start);
    return gpu::Operands{bytes + offsets[0], bytes + stride + offsets[1], bytes + 2 * stride + offsets[2],
                         count * element.bytes};
  };
  const gpu::Operands on_host = operands(expected.data());
  find_kernel(op, element.kind, element.bytes)(on_host.target, on_host.left, on_host.right, on_host.bytes);

  DeviceWords words(memory);
  gpu::driver().reduce({op, element.scalar}, operands(words.data()), test_stream().handle());
  test_stream().synchronize();
  require(words.fetch() == expected, "the host's bits from operator " + std::to_string(static_cast<int>(op)) +
                                         " on scalar " + std::to_string(static_cast<int>(element.scalar)) +
                                         " at offset " + std::to_string(offsets[0]));
}

void kernels_match_the_hosts() {
  using S = gpu::Scalar;
  using K = topocoll::ElementKind;
  const std::vector<Element> elements{{S::int8, K::signed_integer, 1},
                                      {S::uint8, K::unsigned_integer, 1},
                                      {S::int16, K::signed_integer, 2},
                                      {S::uint16, K::unsigned_integer, 2},
                                      {S::int32, K::signed_integer, 4},
                                      {S::uint32, K::unsigned_integer, 4},
                                      {S::int64, K::signed_integer, 8},
                                      {S::uint64, K::unsigned_integer, 8},
                                      {S::float16, K::float16, 2},
                                      {S::bfloat16, K::bfloat16, 2},
                                      {S::float32, K::real, 4},
                                      {S::float64, K::real, 8},
                                      {S::complex64, K::complex, 8},
                                      {S::complex128, K::complex, 16},
                                      {S::int32_pair, K::integer_and_int, 8},
                                      {S::float32_and_int32, K::real_and_int, 8},
                                      {S::float32_pair, K::real_and_real, 8},
                                      {S::float64_pair, K::real_and_real, 16}};
  for (const Element& element : elements)
    for (std::size_t index = 0; index < topocoll::operator_count; ++index) {
      const auto op = static_cast<topocoll::Operator>(index);
      if (!gpu::has_kernel({op, element.scalar})) continue;
      const std::size_t one = element.bytes;
      for (const auto offsets :
           {std::array<std::size_t, 3>{0, 0, 0}, {one, one, one}, {0, one, 0}, {8, 8, 8}, {3, 3, 3}})
        for (const std::size_t count : {1, 331}) check_kernel(element, op, offsets, count);
    }
}

const Registration device_call_cases{
    {"plain_calls", plain_calls},
    {"one_call_each", one_call_each},
    {"long_calls", long_calls},
    {"receive_advances_beside_the_gpu", receive_advances_beside_the_gpu},
    {"short_string_into_a_longer_device_buffer", short_string_into_a_longer_device_buffer},
    {"communicators_come_and_go", communicators_come_and_go},
    {"missing_call_is_refused", missing_call_is_refused},
    {"kernels_match_the_hosts", kernels_match_the_hosts},
};

}  // namespace
}  // namespace cases
