#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <functional>

#include "topocoll/elements.hpp"
#include "topocoll/half.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's types
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

// What a reduction accepts as its operator.
namespace topocoll {

struct Min {
  template <std::totally_ordered T>
  constexpr T operator()(const T& a, const T& b) const {
    return a < b ? a : b;
  }
};

struct Max {
  template <std::totally_ordered T>
  constexpr T operator()(const T& a, const T& b) const {
    return b < a ? a : b;
  }
};

/// `Commutative{op}` lets operands meet in any order, which opens faster algorithms to an operator of your own.
template <class Op>
struct Commutative {
  template <class T>
  constexpr auto operator()(const T& a, const T& b) const -> std::invoke_result_t<const Op&, const T&, const T&> {
    return op(a, b);
  }

  [[no_unique_address]] Op op;
};
template <class Op>
Commutative(Op) -> Commutative<Op>;

namespace detail {

enum class Number : std::uint8_t { none, signed_integer, unsigned_integer, real, complex, float16, bfloat16 };
enum class BuiltIn : std::uint8_t { none, sum, max, min, prod, land, lor, band, bor, bxor };

template <class T, class... Those>
concept OneOf = (std::same_as<T, Those> || ...);

/// Known by its shape, because <complex> is slow to compile.
template <class T>
concept Complex = OneOf<typename T::value_type, float, double> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                  requires(T number) {
  number.real();
  number.imag();
};

template <class T>
constexpr Number number_of() {
  if (std::integral<T> && sizeof(T) <= 8)
    return std::is_signed_v<T> ? Number::signed_integer : Number::unsigned_integer;
  if (OneOf<T, float, double>) return Number::real;
  if (OneOf<T, Float16, __half>) return Number::float16;
  if (OneOf<T, BFloat16, __nv_bfloat16>) return Number::bfloat16;
  return Complex<T> ? Number::complex : Number::none;
}

template <class Op, template <class> class Standard, class T>
concept Is = OneOf<Op, Standard<void>, Standard<T>, Commutative<Standard<void>>, Commutative<Standard<T>>>;

template <class Op, class T>
constexpr BuiltIn built_in_of() {
  constexpr Number number = number_of<T>();
  if (number == Number::none) return BuiltIn::none;
  if (Is<Op, std::plus, T>) return std::same_as<T, bool> ? BuiltIn::lor : BuiltIn::sum;
  if (number == Number::complex) return BuiltIn::none;
  if (Is<Op, std::multiplies, T>) return BuiltIn::prod;
  if (OneOf<Op, Min, Commutative<Min>>) return BuiltIn::min;
  if (OneOf<Op, Max, Commutative<Max>>) return BuiltIn::max;
  if (!std::integral<T>) return BuiltIn::none;
  if (Is<Op, std::logical_and, T>) return BuiltIn::land;
  if (Is<Op, std::logical_or, T>) return BuiltIn::lor;
  if (Is<Op, std::bit_and, T>) return BuiltIn::band;
  if (Is<Op, std::bit_or, T>) return BuiltIn::bor;
  return Is<Op, std::bit_xor, T> ? BuiltIn::bxor : BuiltIn::none;
}

}  // namespace detail

/// A standard function object, Min or Max on numbers, for which topocoll has kernels on CPUs and GPUs.
template <class Op, class T>
concept BuiltInOperator = detail::built_in_of<Op, T>()
!= detail::BuiltIn::none;

/// Any other function of two elements. It must be associative and must not throw. Unless it is `Commutative`, its
/// operands keep the order of their ranks. A comparison such as std::less is none.
template <class Op, class T>
concept HostOperator = std::copy_constructible<Op> && std::is_invocable_r_v<T, const Op&, const T&, const T&> &&
    (std::same_as<T, bool> || !std::same_as<std::invoke_result_t<const Op&, const T&, const T&>, bool>);

template <class Op, class Data, Use use>
concept OperatorFor = BuiltInOperator<Op, ElementOf<Data>> ||
    (use != Use::on_stream && HostOperator<Op, ElementOf<Data>>);

namespace detail {

/// An operator on one element type, with the types erased.
struct Combiner {
  Number number = Number::none;
  BuiltIn built_in = BuiltIn::none;
  bool commutes = true;
  /// For an operator without state. The runtime applies this to data as it arrives.
  void (*kernel)(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) = nullptr;
  /// For the others.
  void (*apply)(const void* op, std::byte* target, const std::byte* left, const std::byte* right,
                std::size_t bytes) = nullptr;
  const void* (*clone)(const void* op) = nullptr;
  void (*destroy)(const void* op) = nullptr;
};

/// Arriving data need not be aligned, and T need not have a default constructor.
template <class T>
T load(const std::byte* from) {
  struct {
    std::byte bytes[sizeof(T)];  // NOLINT(modernize-avoid-c-arrays)
  } copy;
  std::memcpy(&copy, from, sizeof(T));
  return std::bit_cast<T>(copy);
}

template <class Op, class T>
void apply(const void* op, std::byte* target, const std::byte* left, const std::byte* right,
           std::size_t bytes) noexcept {
  for (std::size_t index = 0; index < bytes / sizeof(T); ++index) {
    const std::size_t at = index * sizeof(T);
    const auto result = static_cast<T>((*static_cast<const Op*>(op))(load<T>(left + at), load<T>(right + at)));
    std::memcpy(target + at, &result, sizeof(T));
  }
}

template <class Op, class T>
void kernel(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) noexcept {
  const Op op{};
  detail::apply<Op, T>(&op, target, left, right, bytes);
}

template <class>
inline constexpr bool is_commutative = false;
template <class Op>
inline constexpr bool is_commutative<Commutative<Op>> = true;

template <class Op, class T>
constexpr Combiner make_combiner() {
  if constexpr (BuiltInOperator<Op, T>)
    return {.number = number_of<T>(), .built_in = built_in_of<Op, T>()};
  else if constexpr (std::is_empty_v<Op> && std::is_default_constructible_v<Op>)
    return {.commutes = is_commutative<Op>, .kernel = kernel<Op, T>};
  else
    return {.commutes = is_commutative<Op>,
            .apply = apply<Op, T>,
            .clone = [](const void* op) -> const void* { return new Op(*static_cast<const Op*>(op)); },
            .destroy = [](const void* op) { delete static_cast<const Op*>(op); }};
}

template <class Op, class T>
inline constexpr Combiner combiner = make_combiner<Op, T>();

}  // namespace detail
}  // namespace topocoll
