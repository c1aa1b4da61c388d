#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "transport/device/reduction.hpp"

#ifdef __CUDACC__
#define TOPOCOLL_IN_KERNEL __device__ __forceinline__
#else
#define TOPOCOLL_IN_KERNEL inline
#endif

// The reduction kernels, but for their launch. They compile for the host too, where tests play the threads.
// They compute as the host's kernels do, and so give the same bits, a NaN's payload aside.
namespace topocoll::gpu {

template <class Real>
struct Complex {
  Real real;
  Real imaginary;
};

template <class Value, class Index>
struct Located {
  Value value;
  Index index;
};

template <Operator op, class T>
TOPOCOLL_IN_KERNEL T apply(T left, T right) {
  // Small integers would be promoted to int, where a product can overflow. Reals of 16 bits compute in float.
  constexpr bool is_long = sizeof(T) == 8;
  using Real = std::conditional_t<is_long, double, float>;
  using Wide = std::conditional_t<std::is_integral_v<T>, std::conditional_t<is_long, std::uint64_t, unsigned>, Real>;
  if constexpr (op == Operator::sum) return static_cast<T>(static_cast<Wide>(left) + static_cast<Wide>(right));
  if constexpr (op == Operator::prod) return static_cast<T>(static_cast<Wide>(left) * static_cast<Wide>(right));
  using Ordered = std::conditional_t<std::is_integral_v<T>, T, Real>;
  if constexpr (op == Operator::max) return static_cast<Ordered>(left) > static_cast<Ordered>(right) ? left : right;
  if constexpr (op == Operator::min) return static_cast<Ordered>(left) < static_cast<Ordered>(right) ? left : right;
  if constexpr (op == Operator::land) return left != 0 && right != 0;
  if constexpr (op == Operator::lor) return left != 0 || right != 0;
  if constexpr (op == Operator::lxor) return (left != 0) != (right != 0);
  if constexpr (op == Operator::band) return left & right;
  if constexpr (op == Operator::bor) return left | right;
  if constexpr (op == Operator::bxor) return left ^ right;
}

template <Operator op, class Real>
TOPOCOLL_IN_KERNEL Complex<Real> apply(Complex<Real> left, Complex<Real> right) {
  if constexpr (op == Operator::sum)
    return {left.real + right.real, left.imaginary + right.imaginary};
  else
    return {left.real * right.real - left.imaginary * right.imaginary,
            left.real * right.imaginary + left.imaginary * right.real};
}

template <Operator op, class Value, class Index>
TOPOCOLL_IN_KERNEL Located<Value, Index> apply(Located<Value, Index> left, Located<Value, Index> right) {
  const bool is_better = op == Operator::maxloc ? left.value > right.value : left.value < right.value;
  return is_better || (left.value == right.value && left.index < right.index) ? left : right;
}

/// What a thread moves with one instruction.
struct alignas(16) Pack {
  std::uint64_t low;
  std::uint64_t high;
};

/// Reduces the elements of one `Unit`, which the three addresses are aligned for.
template <Operator op, class T, class Unit>
TOPOCOLL_IN_KERNEL void reduce_unit(const Operands& operands, std::size_t offset) {
  constexpr std::size_t count = sizeof(Unit) / sizeof(T);  // NOLINT(bugprone-sizeof-expression): a Unit may be a T
  const Unit left = *reinterpret_cast<const Unit*>(operands.left + offset);
  Unit right = *reinterpret_cast<const Unit*>(operands.right + offset);
  T lefts[count];   // NOLINT(modernize-avoid-c-arrays): std::array is not for kernels
  T rights[count];  // NOLINT(modernize-avoid-c-arrays)
  memcpy(static_cast<void*>(lefts), &left, sizeof(Unit));
  memcpy(static_cast<void*>(rights), &right, sizeof(Unit));
  for (std::size_t index = 0; index < count; ++index) rights[index] = apply<op>(lefts[index], rights[index]);
  memcpy(static_cast<void*>(&right), rights, sizeof(Unit));
  *reinterpret_cast<Unit*>(operands.target + offset) = right;
}

template <class T>
struct Unaligned {
  unsigned char bytes[sizeof(T)];  // NOLINT(modernize-avoid-c-arrays)
};

/// One thread's part of a reduction. Where the three buffers reach a Pack's alignment together, it works in Packs.
template <Operator op, class T>
TOPOCOLL_IN_KERNEL void reduce_share(const Operands& operands, std::size_t thread, std::size_t threads) {
  const auto target = reinterpret_cast<std::uintptr_t>(operands.target);
  const auto left = reinterpret_cast<std::uintptr_t>(operands.left);
  const auto right = reinterpret_cast<std::uintptr_t>(operands.right);
  const std::size_t head = -target % sizeof(Pack);
  const bool in_step = ((target ^ left) | (target ^ right)) % sizeof(Pack) == 0 && head % sizeof(T) == 0;
  const std::size_t packed =
      in_step && operands.bytes > head ? (operands.bytes - head) / sizeof(Pack) * sizeof(Pack) : 0;
  for (std::size_t at = thread * sizeof(Pack); at < packed; at += threads * sizeof(Pack))
    reduce_unit<op, T, Pack>(operands, head + at);

  for (std::size_t at = thread * sizeof(T); at < operands.bytes - packed; at += threads * sizeof(T)) {
    const std::size_t offset = at < head ? at : at + packed;
    if ((target | left | right) % alignof(T) == 0)
      reduce_unit<op, T, T>(operands, offset);
    else
      reduce_unit<op, T, Unaligned<T>>(operands, offset);
  }
}

/// Calls `Kernels::run<op, T>(arguments...)` for a reduction that has a kernel. `Kernels` names its reals of 16 bits.
template <class Kernels>
class KernelTable {
 public:
  template <class... Arguments>
  static void run(Reduction reduction, const Arguments&... arguments) {
    using O = Operator;
    const O op = reduction.op;
    switch (reduction.scalar) {
      case Scalar::int8: return signed_integer<std::int8_t>(op, arguments...);
      case Scalar::uint8: return unsigned_integer<std::uint8_t>(op, arguments...);
      case Scalar::int16: return signed_integer<std::int16_t>(op, arguments...);
      case Scalar::uint16: return unsigned_integer<std::uint16_t>(op, arguments...);
      case Scalar::int32: return signed_integer<std::int32_t>(op, arguments...);
      case Scalar::uint32: return unsigned_integer<std::uint32_t>(op, arguments...);
      case Scalar::int64: return signed_integer<std::int64_t>(op, arguments...);
      case Scalar::uint64: return unsigned_integer<std::uint64_t>(op, arguments...);
      case Scalar::float16: return real<typename Kernels::Float16>(op, arguments...);
      case Scalar::bfloat16: return real<typename Kernels::BFloat16>(op, arguments...);
      case Scalar::float32: return real<float>(op, arguments...);
      case Scalar::float64: return real<double>(op, arguments...);
      case Scalar::complex64: return among<Complex<float>, O::sum, O::prod>(op, arguments...);
      case Scalar::complex128: return among<Complex<double>, O::sum, O::prod>(op, arguments...);
      case Scalar::int32_pair: return pair<std::int32_t, std::int32_t>(op, arguments...);
      case Scalar::float32_and_int32: return pair<float, std::int32_t>(op, arguments...);
      case Scalar::float32_pair: return pair<float, float>(op, arguments...);
      case Scalar::float64_pair: return pair<double, double>(op, arguments...);
    }
  }

 private:
  template <class T, Operator... ops>
  static void among(Operator op, const auto&... arguments) {
    ((op == ops ? Kernels::template run<ops, T>(arguments...) : void()), ...);
  }

  template <class T>
  static void real(Operator op, const auto&... arguments) {
    among<T, Operator::sum, Operator::prod, Operator::max, Operator::min>(op, arguments...);
  }

  template <class T>
  static void unsigned_integer(Operator op, const auto&... arguments) {
    using O = Operator;
    among<T, O::sum, O::prod, O::max, O::min, O::land, O::lor, O::lxor, O::band, O::bor, O::bxor>(op, arguments...);
  }

  /// Only comparisons tell signed from unsigned.
  template <class T>
  static void signed_integer(Operator op, const auto&... arguments) {
    if (op != Operator::max && op != Operator::min) return unsigned_integer<std::make_unsigned_t<T>>(op, arguments...);
    among<T, Operator::max, Operator::min>(op, arguments...);
  }

  template <class Value, class Index>
  static void pair(Operator op, const auto&... arguments) {
    among<Located<Value, Index>, Operator::maxloc, Operator::minloc>(op, arguments...);
  }
};

}  // namespace topocoll::gpu
