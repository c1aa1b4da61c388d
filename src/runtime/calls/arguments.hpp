#pragma once

#include <string_view>

#include <mpi.h>

#include "algorithms/collective.hpp"

namespace topocoll {

/// An array of counts or displacements, of int or of 64-bit integers.
class Numbers {
 public:
  Numbers() = default;
  template <class Integer>
  Numbers(const Integer* values) : values_(values), wide_(sizeof(Integer) > sizeof(int)) {
    static_assert(sizeof(Integer) == sizeof(int) || sizeof(Integer) == sizeof(MPI_Count));
  }

  explicit operator bool() const { return values_ != nullptr; }
  MPI_Count operator[](int index) const {
    return wide_ ? static_cast<const MPI_Count*>(values_)[index] : static_cast<const int*>(values_)[index];
  }
  /// The first `count` numbers; nothing if there is no array.
  std::string_view bytes(int count) const {
    return {static_cast<const char*>(values_), values_ ? count * (wide_ ? sizeof(MPI_Count) : sizeof(int)) : 0};
  }

 private:
  const void* values_ = nullptr;
  bool wide_ = false;
};

/// The arrays of a call with varying counts.
struct Varying {
  Numbers counts{};
  Numbers displacements{};  ///< in extents of the type, or in bytes if there are `types`
  const MPI_Datatype* types = nullptr;
};

/// What a call says about one of its buffers. Whatever MPI ignores on this rank may be anything.
struct BufferArgument {
  const void* address = nullptr;
  MPI_Count count = 0;
  MPI_Datatype type{};
  const Varying* varying = nullptr;
};

/// Any collective call, as the program made it. A broadcast's buffer is `receive`.
struct Arguments {
  Collective collective;
  BufferArgument send{};
  BufferArgument receive{};
  MPI_Op op{};
  int root = 0;
};

}  // namespace topocoll
