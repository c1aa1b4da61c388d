#pragma once

#include <cstdint>
#include <vector>

#include <mpi.h>

namespace cases {

using Word = std::uint32_t;

/// A datatype made of words, beside our own account of where they lie.
struct Layout {
  const char* name;
  MPI_Datatype type;
  std::vector<long> offsets;  ///< of one element's words, in the order of the type's signature
  long extent;                ///< in words, like the offsets

  long words() const { return static_cast<long>(offsets.size()); }
};

/// Every layout can hold a multiple of this many words.
constexpr long common_words = 6;

/// MPI_UINT32_T first, then datatypes from each of MPI's constructors.
const std::vector<Layout>& layouts();

}  // namespace cases
