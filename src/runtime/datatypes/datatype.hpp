#pragma once

#include <array>
#include <atomic>
#include <optional>

#include <mpi.h>

#include "runtime/datatypes/stripes.hpp"
#include "runtime/reduction/compiled_operator.hpp"

namespace topocoll {

/// What is worth remembering of an MPI datatype. Schedules move packed bytes, the same for any layout.
struct Datatype {
  Datatype(MPI_Datatype type, ElementKind element_kind, MPI_Comm private_self);

  /// Whether `count` elements already lie as they would be packed, from `data_start` on.
  bool is_contiguous(std::size_t count) const { return dense || count == 0 || (count == 1 && one_run); }
  bool is_committed() const { return committed || check_commit(); }

  /// Throw MpiError.
  void pack(const std::byte* elements, std::size_t count, std::byte* packed) const;
  void unpack(const std::byte* packed, std::size_t count, std::byte* elements) const;

  MPI_Datatype handle;
  std::size_t size;
  MPI_Aint extent = 0;
  MPI_Aint data_start = 0;
  bool dense;
  bool one_run;
  bool is_predefined = false;
  ElementKind kind;
  mutable std::atomic<bool> committed = false;
  /// Filled in as the host MPI is found to allow each operator on this type.
  mutable std::array<std::atomic<Kernel>, operator_count> kernels{};
  MPI_Aint lower_bound = 0;
  MPI_Aint data_end = 0;
  std::optional<Stripes> stripes;
  MPI_Comm self;
  const CompiledOperator* compiled = nullptr;  ///< the one operator that is used with this type, if the API made it

 private:
  bool check_commit() const;
};

}  // namespace topocoll
