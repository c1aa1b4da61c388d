#include "runtime/reduction/kernels.hpp"

#include "runtime/reduction/half_kernels.hpp"
#include "runtime/reduction/scalar_kernels.hpp"

// Highway compiles the rest of this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/reduction/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace topocoll::HWY_NAMESPACE {

template <Operator op, class T>
HWY_INLINE T combine(T left, T right) {
  // Small integers would be promoted to int, where a product can overflow.
  using Arithmetic = std::conditional_t<std::is_integral_v<T>, std::common_type_t<T, unsigned>, T>;
  if constexpr (op == Operator::sum) return left + right;
  if constexpr (op == Operator::prod) return static_cast<Arithmetic>(left) * right;
  if constexpr (op == Operator::max) return left > right ? left : right;
  if constexpr (op == Operator::min) return left < right ? left : right;
  if constexpr (op == Operator::land) return (left != 0) & (right != 0);
  if constexpr (op == Operator::lor) return (left | right) != 0;
  if constexpr (op == Operator::lxor) return (left != 0) != (right != 0);
  if constexpr (op == Operator::band) return left & right;
  if constexpr (op == Operator::bor) return left | right;
  if constexpr (op == Operator::bxor) return left ^ right;
}

template <Operator op, class T>
void vector_kernel(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = T;
  Unaligned* const results = reinterpret_cast<Unaligned*>(target);  // NOLINT(modernize-use-auto): keeps the attributes
  const Unaligned* const lefts = reinterpret_cast<const Unaligned*>(left);    // NOLINT(modernize-use-auto)
  const Unaligned* const rights = reinterpret_cast<const Unaligned*>(right);  // NOLINT(modernize-use-auto)
  constexpr std::size_t per_line = 64 / sizeof(T);
  constexpr std::size_t ahead = prefetch_distance / sizeof(T);
  const std::size_t count = bytes / sizeof(T);
  std::size_t done = 0;
  for (; done + ahead < count; done += per_line) {
    __builtin_prefetch(lefts + done + ahead);
    __builtin_prefetch(rights + done + ahead);
    __builtin_prefetch(results + done + ahead, 1);
#pragma omp simd
    for (std::size_t i = 0; i < per_line; ++i) results[done + i] = combine<op, T>(lefts[done + i], rights[done + i]);
  }
#pragma omp simd
  for (std::size_t i = done; i < count; ++i) results[i] = combine<op, T>(lefts[i], rights[i]);
}

template <class T, Operator... ops>
Kernel kernel_among(Operator op) {
  Kernel found = nullptr;
  ((found = op == ops ? &vector_kernel<ops, T> : found), ...);
  return found;
}

/// Only comparisons tell signed from unsigned, and signed sums wrap like unsigned ones.
template <class Unsigned>
Kernel integer_kernel(Operator op, bool is_signed) {
  using enum Operator;
  if (is_signed && (op == max || op == min)) return kernel_among<std::make_signed_t<Unsigned>, max, min>(op);
  return kernel_among<Unsigned, sum, prod, max, min, land, lor, lxor, band, bor, bxor>(op);
}

Kernel find_vector_kernel(Operator op, ElementKind kind, std::size_t size) {  // NOLINT(misc-definitions-in-headers)
  using enum Operator;
  if (kind == ElementKind::real) {
    if (size == sizeof(float)) return kernel_among<float, sum, prod, max, min>(op);
    return size == sizeof(double) ? kernel_among<double, sum, prod, max, min>(op) : nullptr;
  }
  const bool is_signed = kind == ElementKind::signed_integer;
  switch (size) {
    case 1: return integer_kernel<std::uint8_t>(op, is_signed);
    case 2: return integer_kernel<std::uint16_t>(op, is_signed);
    case 4: return integer_kernel<std::uint32_t>(op, is_signed);
    case 8: return integer_kernel<std::uint64_t>(op, is_signed);
    default: return nullptr;
  }
}

}  // namespace topocoll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace topocoll {

HWY_EXPORT(find_vector_kernel);

Kernel find_kernel(Operator op, ElementKind kind, std::size_t size) {
  using enum ElementKind;
  if (kind == complex && op == Operator::sum) return find_kernel(op, real, size / 2);
  if (kind == float16 || kind == bfloat16) return find_half_kernel(op, kind);
  if (kind == fortran_logical) {
    // Compilers write true as 1 or as -1, and working on the bits keeps either.
    if (op == Operator::land) return find_kernel(Operator::band, unsigned_integer, size);
    if (op == Operator::lor) return find_kernel(Operator::bor, unsigned_integer, size);
    return op == Operator::lxor ? find_kernel(Operator::bxor, unsigned_integer, size) : nullptr;
  }
  if (kind == signed_integer || kind == unsigned_integer || kind == real)
    return HWY_DYNAMIC_DISPATCH(find_vector_kernel)(op, kind, size);
  return find_scalar_kernel(op, kind, size);
}

}  // namespace topocoll
#endif
