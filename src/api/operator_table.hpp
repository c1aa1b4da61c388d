#pragma once

#include <map>
#include <tuple>
#include <vector>

#include <mpi.h>

#include "runtime/reduction/compiled_operator.hpp"
#include "topocoll/description.hpp"
#include "transport/optional_mutex.hpp"

namespace topocoll::detail {

/// Makes the MPI handles for operators that MPI lacks, which then serve the runtime and the host MPI alike.
class OperatorTable {
 public:
  struct Entry {
    MPI_Datatype type;
    MPI_Op op;
    std::size_t element_bytes;
    CompiledOperator compiled;
    std::vector<Entry*>* shelf;
  };

  explicit OperatorTable(bool threaded);
  OperatorTable(const OperatorTable&) = delete;
  OperatorTable& operator=(const OperatorTable&) = delete;
  ~OperatorTable();

  /// An entry for an operator with state is one call's until it is given back. The others are shared.
  Entry& take(const Combiner& combiner, std::size_t element_bytes);
  void give_back(Entry& entry);

 private:
  using Key = std::tuple<std::uintptr_t, std::size_t, Number, BuiltIn, bool>;

  Entry& make(const Combiner& combiner, std::size_t element_bytes, std::vector<Entry*>& shelf);
  static void apply_for_host(void* lefts, void* rights, int* count, MPI_Datatype* type);

  /// Never held over an MPI call, since the host may call `apply_for_host` with its own locks taken.
  OptionalMutex<> mutex_;
  MPI_Op ordered_ = MPI_OP_NULL;
  MPI_Op commutative_ = MPI_OP_NULL;
  std::map<MPI_Datatype, Entry> entries_;
  std::map<Key, std::vector<Entry*>> shelves_;
};

/// The type and the operator of one call.
class ReductionHandles {
 public:
  ReductionHandles() = default;
  ReductionHandles(const ReductionHandles&) = delete;
  ReductionHandles& operator=(const ReductionHandles&) = delete;
  ~ReductionHandles() {
    if (lent_) [[unlikely]]
      give_back();
  }

  /// If the call outlives its description, this keeps a copy of the operator.
  void assign(const Reduction& reduction, std::size_t element_bytes, bool outlives_description);

  MPI_Datatype type() const { return type_; }
  MPI_Op op() const { return op_; }
  /// The same, or ours where host MPIs are known to compute wrongly: narrow integers, and unsigned comparisons.
  std::pair<MPI_Datatype, MPI_Op> for_host() const;

 private:
  void give_back() noexcept;

  MPI_Datatype type_{};
  MPI_Op op_{};
  const Combiner* combiner_ = nullptr;
  std::size_t element_bytes_ = 0;
  OperatorTable::Entry* lent_ = nullptr;
  const void* copy_ = nullptr;
};

}  // namespace topocoll::detail
