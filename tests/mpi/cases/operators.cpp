// Every predefined operator on every type that MPI allows for it.
#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <vector>

#include "case.hpp"

namespace cases {
namespace {

// Not a multiple of any vector width, so that a kernel's body and its tail both run.
constexpr int kernel_count = 67;

/// Checks a reduce and an allreduce in which rank r gives operand(r, i) as element i.
template <class T>
void check_reduction(MPI_Datatype type, MPI_Op op, const char* op_name, T (*operand)(int, int), T (*apply)(T, T)) {
  std::array<T, kernel_count> mine{};
  std::array<T, kernel_count> expected{};
  for (int i = 0; i < kernel_count; ++i) {
    mine[i] = operand(rank_in(), i);
    expected[i] = operand(0, i);
    for (int rank = 1; rank < size_of(); ++rank) expected[i] = apply(expected[i], operand(rank, i));
  }
  std::array<T, kernel_count> result{};
  const Lodging in = lodge(mine.data(), sizeof mine);
  const Lodging out = lodge(result.data(), sizeof result);
  MPI_Allreduce(in.address, out.address, kernel_count, type, op, MPI_COMM_WORLD);
  out.come_back();
  bool right = result == expected;
  MPI_Reduce(rank_in() ? in.address : MPI_IN_PLACE, rank_in() ? nullptr : in.address, kernel_count, type, op, 0,
             MPI_COMM_WORLD);
  in.come_back();
  right = right && (rank_in() != 0 || mine == expected);

  std::array<char, MPI_MAX_OBJECT_NAME> type_name{};
  int length = 0;
  MPI_Type_get_name(type, type_name.data(), &length);
  require(right, std::string(op_name) + " of " + type_name.data());
}

/// Spread over the whole range, with many zeros and extremes: sums wrap, and signed comparisons of unsigned fail.
template <class T>
T any_integer(int rank, int i) {
  const std::uint64_t bits = (i * 8ULL + rank + 1) * 0x9e3779b97f4a7c15ULL;
  const std::array<T, 4> choices{0, std::numeric_limits<T>::max(), static_cast<T>(bits >> 7), static_cast<T>(bits)};
  return choices[(bits >> 40) % (i % 3 ? choices.size() : 2)];
}

/// Small enough that no sum or product overflows or rounds, in whichever order.
template <class T>
T small_number(int rank, int i) {
  return static_cast<T>((i * 5 + rank * (i % 7 + 1)) % 4 - 1);
}

template <class T>
void check_order(MPI_Datatype type, T (*operand)(int, int)) {
  check_reduction<T>(type, MPI_MIN, "MPI_MIN", operand, [](T a, T b) { return std::min(a, b); });
  check_reduction<T>(type, MPI_MAX, "MPI_MAX", operand, [](T a, T b) { return std::max(a, b); });
}

template <class T>
void check_arithmetic(MPI_Datatype type, T (*operand)(int, int)) {
  check_reduction<T>(type, MPI_SUM, "MPI_SUM", operand, [](T a, T b) { return static_cast<T>(a + b); });
  check_reduction<T>(type, MPI_PROD, "MPI_PROD", operand, [](T a, T b) {
    if constexpr (std::is_unsigned_v<T>)
      return static_cast<T>(std::uint64_t{a} * b);
    else
      return static_cast<T>(a * b);
  });
}

template <class T>
void check_bitwise(MPI_Datatype type) {
  check_reduction<T>(type, MPI_BAND, "MPI_BAND", any_integer<T>, [](T a, T b) { return static_cast<T>(a & b); });
  check_reduction<T>(type, MPI_BOR, "MPI_BOR", any_integer<T>, [](T a, T b) { return static_cast<T>(a | b); });
  check_reduction<T>(type, MPI_BXOR, "MPI_BXOR", any_integer<T>, [](T a, T b) { return static_cast<T>(a ^ b); });
}

template <class T>
void check_logical(MPI_Datatype type, T (*operand)(int, int)) {
  check_reduction<T>(type, MPI_LAND, "MPI_LAND", operand, [](T a, T b) { return static_cast<T>(a && b); });
  check_reduction<T>(type, MPI_LOR, "MPI_LOR", operand, [](T a, T b) { return static_cast<T>(a || b); });
  check_reduction<T>(type, MPI_LXOR, "MPI_LXOR", operand, [](T a, T b) { return static_cast<T>(!a != !b); });
}

/// Fortran's integers and MPI's own, such as MPI_AINT, have no logical operators.
template <class T>
void check_integers(std::initializer_list<MPI_Datatype> c_types, std::initializer_list<MPI_Datatype> others = {}) {
  for (const auto& types : {c_types, others})
    for (MPI_Datatype type : types) {
      check_order<T>(type, any_integer<T>);
      check_arithmetic<T>(type, std::is_signed_v<T> ? small_number<T> : any_integer<T>);
      check_bitwise<T>(type);
    }
  for (MPI_Datatype type : c_types) check_logical<T>(type, any_integer<T>);
}

template <class T>
void check_reals(std::initializer_list<MPI_Datatype> reals, std::initializer_list<MPI_Datatype> complexes) {
  for (MPI_Datatype type : reals) {
    check_order<T>(type, small_number<T>);
    check_arithmetic<T>(type, small_number<T>);
  }
  for (MPI_Datatype type : complexes)
    check_arithmetic<std::complex<T>>(type, [](int rank, int i) {
      return std::complex<T>(small_number<T>(rank, i), small_number<T>(rank + 1, i + 2));
    });
}

template <class Value, class Index = int>
struct Located {
  Value value;
  Index index;
  bool operator==(const Located&) const = default;
};

/// Values tie often, and indices fall as ranks rise: a tie goes to the lower index, not to the lower rank.
template <class Value, class Index = int>
void check_located(MPI_Datatype type) {
  using Pair = Located<Value, Index>;
  const auto operand = [](int rank, int i) { return Pair{small_number<Value>(rank, i), static_cast<Index>(i - rank)}; };
  check_reduction<Pair>(type, MPI_MINLOC, "MPI_MINLOC", operand, [](Pair a, Pair b) {
    return a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b;
  });
  check_reduction<Pair>(type, MPI_MAXLOC, "MPI_MAXLOC", operand, [](Pair a, Pair b) {
    return a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b;
  });
}

void predefined_operators() {
  check_integers<std::int8_t>({MPI_SIGNED_CHAR, MPI_INT8_T}, {MPI_INTEGER1});
  check_integers<std::int16_t>({MPI_SHORT, MPI_INT16_T}, {MPI_INTEGER2});
  check_integers<std::int32_t>({MPI_INT, MPI_INT32_T}, {MPI_INTEGER, MPI_INTEGER4});
  check_integers<std::int64_t>({MPI_LONG, MPI_LONG_LONG, MPI_INT64_T}, {MPI_INTEGER8, MPI_AINT, MPI_OFFSET, MPI_COUNT});
  check_integers<std::uint8_t>({MPI_UNSIGNED_CHAR, MPI_UINT8_T});
  check_integers<std::uint16_t>({MPI_UNSIGNED_SHORT, MPI_UINT16_T});
  check_integers<std::uint32_t>({MPI_UNSIGNED, MPI_UINT32_T});
  check_integers<std::uint64_t>({MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T});
  check_bitwise<std::uint8_t>(MPI_BYTE);

  for (MPI_Datatype type : {MPI_C_BOOL, MPI_CXX_BOOL})
    check_logical<bool>(type, [](int rank, int i) { return (i >> rank) % 2 == 1; });
  check_logical<int>(MPI_LOGICAL, [](int rank, int i) { return (i >> rank) % 2; });

  check_reals<float>({MPI_FLOAT, MPI_REAL, MPI_REAL4},
                     {MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8});
  check_reals<double>({MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8},
                      {MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16});
  check_reals<long double>({MPI_LONG_DOUBLE}, {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX});

  check_located<short>(MPI_SHORT_INT);
  check_located<int>(MPI_2INT);
  check_located<int>(MPI_2INTEGER);
  check_located<long>(MPI_LONG_INT);
  check_located<float>(MPI_FLOAT_INT);
  check_located<double>(MPI_DOUBLE_INT);
  check_located<long double>(MPI_LONG_DOUBLE_INT);
  check_located<float, float>(MPI_2REAL);
  check_located<double, double>(MPI_2DOUBLE_PRECISION);
}

/// 1e16, 1, -1e16, 1, ...: the sum depends on the order of the additions.
std::vector<double> cancelling_operands(int count) {
  constexpr std::array cycle{1e16, 1.0, -1e16, 1.0, 0.1};
  std::vector<double> operands(count);
  for (int i = 0; i < count; ++i) operands[i] = cycle[(rank_in() + i) % cycle.size()] * (1 + i % 11);
  return operands;
}

void same_bits_everywhere() {
  for (const int count : {1, 5, 1000, 70'001}) {
    const auto mine = cancelling_operands(count);
    std::vector<double> sum(count);
    std::vector<double> again(count);
    MPI_Allreduce(mine.data(), sum.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(mine.data(), again.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    require(sum == again, "the same sum from call to call");
    MPI_Bcast(again.data(), count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    require(sum == again, "the same sum as on rank 0");
  }
}

/// Prints a digest of the sums of all reductions on all ranks, for comparing one job with another.
void print_sums() {
  std::uint64_t digest = 0;
  for (const int block : {1, 100, 20'001}) {
    const int count = block * size_of();
    const auto mine = cancelling_operands(count);
    const std::vector<int> blocks(size_of(), block);
    std::vector<double> sums(6L * count);
    MPI_Allreduce(mine.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce(mine.data(), &sums[count], count, MPI_DOUBLE, MPI_SUM, size_of() / 2, MPI_COMM_WORLD);
    MPI_Scan(mine.data(), &sums[2L * count], count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Exscan(mine.data(), &sums[3L * count], count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce_scatter_block(mine.data(), &sums[4L * count], block, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce_scatter(mine.data(), &sums[5L * count], blocks.data(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank_in() == 0) std::fill_n(&sums[3L * count], count, 0.0);  // undefined
    for (const double sum : sums)
      digest = (std::rotl(digest, 7) ^ std::bit_cast<std::uint64_t>(sum)) * 0x100000001b3ULL + rank_in();
  }
  MPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank_in() == 0) std::puts(std::to_string(digest).c_str());
}

const Registration operator_cases{
    {"predefined_operators", predefined_operators},
    {"same_bits_everywhere", same_bits_everywhere},
    {"print_sums", print_sums},
};

}  // namespace
}  // namespace cases
