#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <functional>
#include <ranges>
#include <type_traits>

#include <mpi.h>

namespace topocoll {

/// Contiguous elements that can travel as bytes: a vector, an array, a span.
template <class Range>
concept Readable = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

template <class Range>
concept Writable = Readable<Range> && std::ranges::output_range<Range, std::ranges::range_value_t<Range>>;

/// A range that can take the elements of `Source`.
template <class Range, class Source>
concept WritableFrom =
    Writable<Range> && std::same_as<std::ranges::range_value_t<Range>, std::ranges::range_value_t<Source>>;

/// A function object without state that combines two of the range's elements, such as `std::plus<>` or a lambda.
/// It must be associative. Operands keep the order of their ranks, unless the operator is a built-in one.
template <class Op, class Range, class T = std::ranges::range_value_t<Range>>
concept OperatorFor = std::is_empty_v<Op> && std::default_initializable<Op> && std::is_invocable_r_v<T, Op, T, T>;

struct Min {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return a < b ? a : b;
  }
};

struct Max {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return b < a ? a : b;
  }
};

namespace detail {

/// An element type and an operator: MPI's own if it has them, or else a function.
struct Reduction {
  std::size_t element_bytes;
  MPI_Datatype type;
  MPI_Op op;
  MPI_User_function* function;
};

template <class T>
MPI_Datatype integer_type() {
  constexpr bool is_signed = std::is_signed_v<T>;
  switch (sizeof(T)) {
    case 1: return is_signed ? MPI_INT8_T : MPI_UINT8_T;
    case 2: return is_signed ? MPI_INT16_T : MPI_UINT16_T;
    case 4: return is_signed ? MPI_INT32_T : MPI_UINT32_T;
    case 8: return is_signed ? MPI_INT64_T : MPI_UINT64_T;
    default: return MPI_DATATYPE_NULL;
  }
}

template <class T>
MPI_Datatype predefined_type() {
  if (std::integral<T> && !std::same_as<T, bool>) return integer_type<T>();
  if (std::same_as<T, float>) return MPI_FLOAT;
  if (std::same_as<T, double>) return MPI_DOUBLE;
  if (std::same_as<T, std::complex<float>>) return MPI_C_FLOAT_COMPLEX;
  return std::same_as<T, std::complex<double>> ? MPI_C_DOUBLE_COMPLEX : MPI_DATATYPE_NULL;
}

template <template <class> class Standard, class Op, class T>
constexpr bool is_standard = std::same_as<Op, Standard<void>> || std::same_as<Op, Standard<T>>;

template <class Op, class T>
MPI_Op predefined_op() {
  if (is_standard<std::plus, Op, T>) return MPI_SUM;
  if (is_standard<std::multiplies, Op, T>) return MPI_PROD;
  if (is_standard<std::bit_and, Op, T>) return MPI_BAND;
  if (is_standard<std::bit_or, Op, T>) return MPI_BOR;
  if (is_standard<std::bit_xor, Op, T>) return MPI_BXOR;
  if (std::same_as<Op, Min>) return MPI_MIN;
  return std::same_as<Op, Max> ? MPI_MAX : MPI_OP_NULL;
}

template <class Op, class T>
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void combine_into_right(void* lefts, void* rights, int* count, MPI_Datatype* /*type*/) {
  const auto* const left = static_cast<const T*>(lefts);
  auto* const right = static_cast<T*>(rights);
  for (int index = 0; index < *count; ++index) right[index] = Op{}(left[index], right[index]);
}

template <class Op, class Range, class T = std::ranges::range_value_t<Range>>
Reduction reduction_of() {
  return {sizeof(T), predefined_type<T>(), predefined_op<Op, T>(), combine_into_right<Op, T>};
}

}  // namespace detail
}  // namespace topocoll
