#include "runtime/reduction/scalar_kernels.hpp"

#include <limits>
#include <type_traits>

namespace topocoll {
namespace {

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

/// An x87 long double fills ten of its bytes. The others become zero, so that all ranks get the same bits.
template <class T>
void store(std::byte* to, T value) {
  constexpr bool is_x87 = std::is_floating_point_v<T> && std::numeric_limits<T>::digits == 64;
  constexpr std::size_t used = is_x87 ? 10 : sizeof(T);
  std::memcpy(to, &value, used);
  std::memset(to + used, 0, sizeof(T) - used);
}

template <Operator op>
void long_real_kernel(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(long double)) {
    const auto a = load<long double>(left + at);
    const auto b = load<long double>(right + at);
    if constexpr (op == Operator::sum) store(target + at, a + b);
    if constexpr (op == Operator::prod) store(target + at, a * b);
    if constexpr (op == Operator::max) store(target + at, a > b ? a : b);
    if constexpr (op == Operator::min) store(target + at, a < b ? a : b);
  }
}

template <class Real>
void complex_product(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  constexpr std::size_t imaginary = sizeof(Real);
  for (std::size_t at = 0; at < bytes; at += 2 * sizeof(Real)) {
    const auto a = load<Real>(left + at);
    const auto b = load<Real>(left + at + imaginary);
    const auto c = load<Real>(right + at);
    const auto d = load<Real>(right + at + imaginary);
    store(target + at, a * c - b * d);
    store(target + at + imaginary, a * d + b * c);
  }
}

template <class Value, class Index, bool seeks_max>
void location_kernel(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(Value) + sizeof(Index)) {
    const auto a = load<Value>(left + at);
    const auto b = load<Value>(right + at);
    const auto a_index = load<Index>(left + at + sizeof(Value));
    const auto b_index = load<Index>(right + at + sizeof(Value));
    const bool left_wins = (seeks_max ? a > b : a < b) || (a == b && a_index < b_index);
    store(target + at, left_wins ? a : b);
    store(target + at + sizeof(Value), left_wins ? a_index : b_index);
  }
}

/// The kernel for whichever of the values makes a pair of this size. A void index has the value's type.
template <class Index, class Value, class... Others>
Kernel location_kernel_for(Operator op, std::size_t size) {
  using Second = std::conditional_t<std::is_void_v<Index>, Value, Index>;
  if (size == sizeof(Value) + sizeof(Second) && op == Operator::maxloc) return location_kernel<Value, Second, true>;
  if (size == sizeof(Value) + sizeof(Second) && op == Operator::minloc) return location_kernel<Value, Second, false>;
  if constexpr (sizeof...(Others) > 0) return location_kernel_for<Index, Others...>(op, size);
  return nullptr;
}

Kernel long_real_kernel_for(Operator op) {
  switch (op) {
    case Operator::sum: return long_real_kernel<Operator::sum>;
    case Operator::prod: return long_real_kernel<Operator::prod>;
    case Operator::max: return long_real_kernel<Operator::max>;
    case Operator::min: return long_real_kernel<Operator::min>;
    default: return nullptr;
  }
}

}  // namespace

Kernel find_scalar_kernel(Operator op, ElementKind kind, std::size_t size) {
  switch (kind) {
    case ElementKind::long_real: return long_real_kernel_for(op);
    case ElementKind::long_complex:
      if (op == Operator::sum) return long_real_kernel_for(op);
      return op == Operator::prod ? complex_product<long double> : nullptr;
    case ElementKind::complex:
      if (op != Operator::prod || size > 2 * sizeof(double)) return nullptr;
      return size == 2 * sizeof(float) ? complex_product<float> : complex_product<double>;
    case ElementKind::integer_and_int: return location_kernel_for<int, short, int, long>(op, size);
    case ElementKind::real_and_int: return location_kernel_for<int, float, double>(op, size);
    case ElementKind::long_real_and_int: return location_kernel_for<int, long double>(op, size);
    case ElementKind::real_and_real: return location_kernel_for<void, float, double>(op, size);
    default: return nullptr;
  }
}

}  // namespace topocoll
