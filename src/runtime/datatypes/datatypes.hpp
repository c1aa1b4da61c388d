#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "runtime/datatypes/datatype.hpp"
#include "runtime/hashing.hpp"

namespace topocoll {

/// Finds the Datatype of a handle: predefined ones in a table, and derived ones in an attribute that dies with them.
class Datatypes {
 public:
  explicit Datatypes(MPI_Comm private_self);
  Datatypes(const Datatypes&) = delete;
  Datatypes& operator=(const Datatypes&) = delete;
  ~Datatypes();

  /// Null for MPI_DATATYPE_NULL.
  const Datatype* find(MPI_Datatype handle) {
    for (std::size_t index = home_of(handle); table_[index]; index = (index + 1) % table_size)
      if (table_[index]->handle == handle) return table_[index];
    return find_derived(handle);
  }

  /// For a new type that serves one operator until the job ends, and so is as good as predefined.
  void dedicate(MPI_Datatype handle, ElementKind kind, const CompiledOperator& op);

 private:
  static constexpr std::size_t table_size = 256;

  static std::size_t home_of(MPI_Datatype handle) { return top_bits(std::hash<MPI_Datatype>{}(handle), 8); }

  void add_predefined(ElementKind kind, std::initializer_list<MPI_Datatype> handles);
  const Datatype* find_derived(MPI_Datatype handle);
  const Datatype* attached_to(MPI_Datatype handle) const;

  std::array<const Datatype*, table_size> table_{};
  std::deque<Datatype> predefined_;
  MPI_Comm self_;
  int key_ = MPI_KEYVAL_INVALID;
  std::mutex attaching_;
};

}  // namespace topocoll
