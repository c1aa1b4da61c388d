#pragma once

#include <cstddef>
#include <cstdint>

#include "transport/operator.hpp"

namespace topocoll::gpu {

/// The elements that a GPU can reduce. A pair is a value and an index.
enum class Scalar : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  int32_pair,
  float32_and_int32,
  float32_pair,
  float64_pair,
};

struct Reduction {
  Operator op = Operator::sum;
  Scalar scalar = Scalar::uint8;

  bool operator==(const Reduction&) const = default;
};

/// target = left op right. The target is an operand, or apart from both.
struct Operands {
  std::byte* target;
  const std::byte* left;
  const std::byte* right;
  std::size_t bytes;
};

constexpr bool has_kernel(Reduction reduction) {
  if (reduction.scalar <= Scalar::uint64) return reduction.op <= Operator::bxor;
  if (reduction.scalar <= Scalar::float64) return reduction.op <= Operator::prod;
  if (reduction.scalar <= Scalar::complex128) return reduction.op == Operator::sum || reduction.op == Operator::prod;
  return reduction.op >= Operator::maxloc;
}

/// NCCL has no integers of 16 bits.
constexpr bool nccl_has(Reduction reduction) {
  return reduction.op <= Operator::prod && reduction.scalar <= Scalar::float64 && reduction.scalar != Scalar::int16 &&
         reduction.scalar != Scalar::uint16;
}

}  // namespace topocoll::gpu
