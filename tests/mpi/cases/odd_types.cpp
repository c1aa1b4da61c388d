// Datatypes that the sweeps cannot express: made for one call, empty, of mixed elements, or at absolute addresses.
#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <vector>

#include "case.hpp"

namespace cases {
namespace {

/// A committed datatype, freed at the end of its scope.
class Datatype {
 public:
  template <class Constructor, class... Arguments>
  explicit Datatype(Constructor constructor, Arguments... arguments) {
    constructor(arguments..., &handle_);
    MPI_Type_commit(&handle_);
  }
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  ~Datatype() { MPI_Type_free(&handle_); }
  operator MPI_Datatype() const { return handle_; }

 private:
  MPI_Datatype handle_{};
};

/// The root sends one element, and the others receive many. Freed handles come back as other types on the way.
void one_element_against_many() {
  for (int count = 3; count < 3 << 20; count = count * 3 / 2 / 3 * 3 + 3) {
    const int stride = rank_in() % 3 == 1 ? 2 : 1;
    const Datatype whole(MPI_Type_vector, count, 1, stride, MPI_INT);
    const Datatype triple(MPI_Type_contiguous, 3, MPI_INT);
    std::vector<int> expected(2L * count, -1);
    for (long i = 0; i < count; ++i) expected[i * stride] = static_cast<int>(i) + count;
    std::vector<int> data = rank_in() == 0 ? expected : std::vector<int>(expected.size(), -1);
    if (rank_in() % 3 == 2)
      MPI_Bcast(data.data(), count / 3, triple, 0, MPI_COMM_WORLD);
    else
      MPI_Bcast(data.data(), 1, whole, 0, MPI_COMM_WORLD);
    require(data == expected, "a broadcast of " + std::to_string(count) + " ints");
  }
}

void empty_type_against_no_elements() {
  const Datatype empty(MPI_Type_contiguous, 0, MPI_INT);
  const int count = rank_in() % 2 == 0 ? 1 : 0;
  MPI_Datatype type = count ? empty : MPI_INT;
  int in = 1;
  int out = 2;
  for (int root = 0; root < std::min(2, size_of()); ++root) {
    MPI_Bcast(&out, count, type, root, MPI_COMM_WORLD);
    MPI_Gather(&in, count, type, &out, count, type, root, MPI_COMM_WORLD);
    MPI_Scatter(&in, count, type, &out, count, type, root, MPI_COMM_WORLD);
    MPI_Allgather(&in, count, type, &out, count, type, MPI_COMM_WORLD);
    MPI_Alltoall(&in, count, type, &out, count, type, MPI_COMM_WORLD);
    require(in == 1 && out == 2, "empty calls write nothing");
    check_sum();
  }
}

void in_place_alltoallv_with_an_empty_row() {
  std::vector<int> counts(size_of(), rank_in() == 0 ? 0 : 1);
  counts[0] = 0;
  std::vector<int> displacements(size_of());
  std::iota(displacements.begin(), displacements.end(), 0);
  std::vector<int> data(size_of(), rank_in());
  MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, MPI_DATATYPE_NULL, data.data(), counts.data(), displacements.data(),
                MPI_INT, MPI_COMM_WORLD);
  for (int peer = 0; peer < size_of(); ++peer)
    require(data[peer] == (counts[peer] ? peer : rank_in()), "each peer's rank, or what was there");
  check_sum();
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void add_displaced_doubles(void* in, void* inout, int* count, MPI_Datatype* type) {
  MPI_Aint displacement = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_true_extent(*type, &displacement, &extent);
  const auto data = [&](void* base) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the base may be MPI_BOTTOM, which is null
    return reinterpret_cast<double*>(reinterpret_cast<MPI_Aint>(base) + displacement);
  };
  for (int i = 0; i < *count; ++i) data(inout)[i] += data(in)[i];
}

/// Scratch memory for such a type must be shifted by its displacement, not grown by it.
void displaced_double() {
  MPI_Op add{};
  MPI_Op_create(add_displaced_doubles, 0, &add);
  constexpr long far = (1 << 20) / sizeof(double);
  std::vector<double> memory(far + 3);
  double* const value = &memory[far + 1];
  MPI_Aint absolute = 0;
  MPI_Get_address(value, &absolute);
  const std::array<std::pair<void*, MPI_Aint>, 3> origins{
      {{value - far, 1 << 20}, {value + 1, -8}, {MPI_BOTTOM, absolute}}};

  for (const auto& [origin, displacement] : origins) {
    const Datatype type(MPI_Type_create_hindexed_block, 1, 1, &displacement, MPI_DOUBLE);
    *value = rank_in() + 1;
    MPI_Allreduce(MPI_IN_PLACE, origin, 1, type, add, MPI_COMM_WORLD);
    const double sum = size_of() * (size_of() + 1) / 2.0;
    require(*value == sum, "an allreduce at displacement " + std::to_string(displacement));
    MPI_Scan(MPI_IN_PLACE, origin, 1, type, add, MPI_COMM_WORLD);
    require(*value == sum * (rank_in() + 1), "a scan at displacement " + std::to_string(displacement));
    MPI_Bcast(origin, 1, type, 0, MPI_COMM_WORLD);
    require(*value == sum, "a broadcast at displacement " + std::to_string(displacement));
    require(std::ranges::count(memory, 0.0) == far + 2, "the memory around the double is untouched");
  }
  MPI_Op_free(&add);
}

/// Thirteen bytes of data in 24 of memory, so that any cut by a power of two falls inside an element.
void mixed_struct() {
  struct Particle {
    char kind;
    double mass;
    int id;
    bool operator==(const Particle&) const = default;
  };
  const std::array lengths{1, 1, 1};
  const std::array<MPI_Aint, 3> offsets{offsetof(Particle, kind), offsetof(Particle, mass), offsetof(Particle, id)};
  const std::array<MPI_Datatype, 3> members{MPI_CHAR, MPI_DOUBLE, MPI_INT};
  const Datatype type(MPI_Type_create_struct, 3, lengths.data(), offsets.data(), members.data());
  for (const int count : {1, 30'001}) {
    std::vector<Particle> expected(static_cast<long>(count) * size_of());
    for (int i = 0; Particle & particle : expected) particle = {static_cast<char>(i % 100), i * 0.5, ++i};
    std::vector<Particle> all(expected.size());
    MPI_Allgather(&expected[static_cast<long>(count) * rank_in()], count, type, all.data(), count, type,
                  MPI_COMM_WORLD);
    require(all == expected, "every rank's particles");
  }
}

/// MPI lets a program free the datatype of a call that is still running.
void datatype_freed_early() {
  constexpr int count = 50'000;
  std::vector<int> data(2L * count, rank_in() + 1);
  MPI_Request request{};
  MPI_Ibcast(data.data(), 1, Datatype(MPI_Type_vector, count, 1, 2, MPI_INT), 0, MPI_COMM_WORLD, &request);
  const Datatype successor(MPI_Type_contiguous, 3, MPI_CHAR);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (std::size_t i = 0; i < data.size(); ++i)
    if (data[i] != (i % 2 ? rank_in() + 1 : 1)) require(false, "the root's value in every second int");
}

/// The root's buffer is in read-only memory, and only its blocks are contiguous.
void scatter_in_place_from_constants() {
  static constexpr std::array<int, 16> constants{0, -1, 1, -1, 2, -1, 3, -1, 4, -1, 5, -1, 6, -1, 7, -1};
  const Datatype spaced(MPI_Type_create_resized, MPI_INT, 0, 2 * sizeof(int));
  const std::vector<int> ones(size_of(), 1);
  std::vector<int> places(size_of());
  std::iota(places.begin(), places.end(), 0);
  std::array<int, 2> got{};
  const auto into = [&](int& value) { return rank_in() == 0 ? MPI_IN_PLACE : &value; };
  MPI_Scatter(constants.data(), 1, spaced, into(got[0]), 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatterv(constants.data(), ones.data(), places.data(), spaced, into(got[1]), 1, MPI_INT, 0, MPI_COMM_WORLD);
  require(got == std::array{rank_in(), rank_in()}, "each rank's constant");
}

/// Not legal, but the host MPIs never cut so short a vector.
void operator_that_takes_a_vector_for_a_record() {
  constexpr int count = 1000;
  MPI_Op op{};
  MPI_Op_create(
      [](void* in, void* inout, auto* length, MPI_Datatype* /*type*/) {
        require(*length == count, "the whole vector");
        for (int i = 0; i < count; ++i) static_cast<int*>(inout)[i] += static_cast<int*>(in)[i];
      },
      1, &op);
  std::vector<int> data(count, 1);
  MPI_Allreduce(MPI_IN_PLACE, data.data(), count, MPI_INT, op, MPI_COMM_WORLD);
  MPI_Op_free(&op);
  require(data == std::vector<int>(count, size_of()), "the sums");
}

/// Not legal either.
void short_string_into_a_longer_buffer() {
  for (const int length : {1, 9, 70, 600}) {
    std::string text = rank_in() == 0 ? std::string(length, 'x') : std::string(1024, '-');
    MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    require(text.starts_with(std::string(length, 'x')), "the root's string");
  }
}

const Registration odd_type_cases{
    {"short_string_into_a_longer_buffer", short_string_into_a_longer_buffer},
    {"scatter_in_place_from_constants", scatter_in_place_from_constants},
    {"operator_that_takes_a_vector_for_a_record", operator_that_takes_a_vector_for_a_record},
    {"one_element_against_many", one_element_against_many},
    {"empty_type_against_no_elements", empty_type_against_no_elements},
    {"in_place_alltoallv_with_an_empty_row", in_place_alltoallv_with_an_empty_row},
    {"displaced_double", displaced_double},
    {"mixed_struct", mixed_struct},
    {"datatype_freed_early", datatype_freed_early},
};

}  // namespace
}  // namespace cases
