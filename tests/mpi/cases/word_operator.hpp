#pragma once

#include "layout.hpp"

namespace cases {

/// The user operators work on all layouts(), MPI_SUM on the first only.
enum class Operator { sum, user_sum, user_ordered };

MPI_Op handle_of(Operator op);

constexpr Word combine(Operator op, Word left, Word right) {
  if (op != Operator::user_ordered) return left + right;
  // A word is the matrix [a b; 0 1] modulo 2^16, with a in its upper half. Their product does not commute.
  const Word a = (left >> 16) * (right >> 16);
  const Word b = (left >> 16) * (right & 0xffff) + (left & 0xffff);
  return a << 16 | (b & 0xffff);
}

}  // namespace cases
