#include "runtime/reduction/half_kernels.hpp"

#include <type_traits>

#include "topocoll/half.hpp"

// Highway compiles the rest of this file once for each instruction set. Those before AVX2 would gain nothing.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/reduction/half_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace topocoll::HWY_NAMESPACE {

using HalfBits [[gnu::aligned(1), gnu::may_alias]] = std::uint16_t;

template <Operator op, class Half>
HWY_INLINE std::uint16_t combine_halves(std::uint16_t left, std::uint16_t right) {
  const float a = std::bit_cast<Half>(left);
  const float b = std::bit_cast<Half>(right);
  if constexpr (op == Operator::sum) return Half(a + b).bits;
  if constexpr (op == Operator::prod) return Half(a * b).bits;
  if constexpr (op == Operator::max) return a > b ? left : right;
  if constexpr (op == Operator::min) return a < b ? left : right;
}

/// Does whole vectors where the processor converts float16 by itself, with our rounding. Gives the count done.
template <Operator op>
HWY_INLINE std::size_t combine_in_hardware([[maybe_unused]] std::byte* target, [[maybe_unused]] const std::byte* left,
                                           [[maybe_unused]] const std::byte* right,
                                           [[maybe_unused]] std::size_t count) {
  std::size_t done = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  for (; done + hn::Lanes(wide) <= count; done += hn::Lanes(wide)) {
    const auto a = hn::PromoteTo(wide, hn::LoadU(narrow, reinterpret_cast<const hwy::float16_t*>(left) + done));
    const auto b = hn::PromoteTo(wide, hn::LoadU(narrow, reinterpret_cast<const hwy::float16_t*>(right) + done));
    hn::StoreU(hn::DemoteTo(narrow, op == Operator::sum ? hn::Add(a, b) : hn::Mul(a, b)), narrow,
               reinterpret_cast<hwy::float16_t*>(target) + done);
  }
#endif
  return done;
}

template <Operator op, class Half>
void half_kernel(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(Half);
  constexpr bool converts = std::is_same_v<Half, Float16> && (op == Operator::sum || op == Operator::prod);
  const std::size_t done = converts ? combine_in_hardware<op>(target, left, right, count) : 0;
#pragma omp simd
  for (std::size_t i = done; i < count; ++i)
    reinterpret_cast<HalfBits*>(target)[i] = combine_halves<op, Half>(reinterpret_cast<const HalfBits*>(left)[i],
                                                                      reinterpret_cast<const HalfBits*>(right)[i]);
}

template <class Half>
Kernel half_kernel_for(Operator op) {
  switch (op) {
    case Operator::sum: return half_kernel<Operator::sum, Half>;
    case Operator::prod: return half_kernel<Operator::prod, Half>;
    case Operator::max: return half_kernel<Operator::max, Half>;
    case Operator::min: return half_kernel<Operator::min, Half>;
    default: return nullptr;
  }
}

Kernel pick_half_kernel(Operator op, ElementKind kind) {  // NOLINT(misc-definitions-in-headers)
  return kind == ElementKind::float16 ? half_kernel_for<Float16>(op) : half_kernel_for<BFloat16>(op);
}

}  // namespace topocoll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace topocoll {

HWY_EXPORT(pick_half_kernel);

Kernel find_half_kernel(Operator op, ElementKind kind) { return HWY_DYNAMIC_DISPATCH(pick_half_kernel)(op, kind); }

}  // namespace topocoll
#endif
