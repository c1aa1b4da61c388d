#pragma once

#include <optional>

#include "runtime/datatypes/datatype.hpp"
#include "runtime/workspace.hpp"

namespace topocoll {

std::optional<Operator> predefined_operator(MPI_Op op);

/// Applies one call's operator to packed elements.
class Reducer {
 public:
  /// Without a kernel the host MPI applies the operator, to elements in the user's layout.
  void assign(MPI_Op handle, const Datatype* element, Kernel function) {
    op_ = handle;
    type_ = element;
    kernel_ = function;
  }

  const Datatype* type() const { return type_; }
  MPI_Op op() const { return op_; }
  bool uses(MPI_Datatype handle) const { return !kernel_ && type_ && type_->handle == handle; }
  Kernel kernel() const { return kernel_; }
  /// With `type()->kind` and its size, this says what to compute. Nothing for an operator of the program's own.
  std::optional<Operator> built_in() const {
    return type_ && type_->compiled ? type_->compiled->built_in : predefined_operator(op_);
  }
  bool works_on_fragments() const { return kernel_ && type_->size > 0 && fragment_granule % type_->size == 0; }
  std::size_t element_bytes() const { return type_->size; }

  /// Throws MpiError.
  void operator()(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
    if (kernel_) return kernel_(target, left, right, bytes);
    if (type_->compiled) return (*type_->compiled)(target, left, right, bytes);
    through_host(target, left, right, bytes);
  }

  void trim(std::size_t most_kept) {
    left_.trim(most_kept);
    right_.trim(most_kept);
  }

 private:
  void through_host(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes);
  void contiguous_batch(std::byte* target, const std::byte* left, const std::byte* right, std::size_t count);
  void unpacked_batch(std::byte* target, const std::byte* left, const std::byte* right, std::size_t count);

  MPI_Op op_ = MPI_OP_NULL;
  const Datatype* type_ = nullptr;
  Kernel kernel_ = nullptr;
  Workspace left_;
  Workspace right_;
};

}  // namespace topocoll
