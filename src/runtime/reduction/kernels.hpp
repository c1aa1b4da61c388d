#pragma once

#include <cstdint>

#include "transport/delivery.hpp"
#include "transport/operator.hpp"

namespace topocoll {

/// With its size in bytes, this names a predefined type. A pair is a value and an index, with no padding between.
enum class ElementKind : std::uint8_t {
  other,
  signed_integer,
  unsigned_integer,
  real,
  long_real,
  complex,
  long_complex,
  fortran_logical,
  integer_and_int,
  real_and_int,
  long_real_and_int,
  real_and_real,
  float16,
  bfloat16,
};

/// The kernel for this processor's widest vectors, or null if the operator means nothing for the element.
/// Its results have the same bits on every processor.
Kernel find_kernel(Operator op, ElementKind kind, std::size_t size);

}  // namespace topocoll
