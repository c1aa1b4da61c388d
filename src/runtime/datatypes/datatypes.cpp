#include "runtime/datatypes/datatypes.hpp"

#include <memory>

#include "transport/host_mpi.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
namespace {

int forget_datatype(MPI_Datatype /*handle*/, int /*key*/, void* datatype, void* /*extra*/) {
  delete static_cast<Datatype*>(datatype);
  return MPI_SUCCESS;
}

}  // namespace

Datatypes::Datatypes(MPI_Comm private_self) : self_(private_self) {
  using enum ElementKind;
  // The most used come first, and are found at the first probe.
  add_predefined(real, {MPI_DOUBLE, MPI_FLOAT, MPI_DOUBLE_PRECISION, MPI_REAL, MPI_REAL4, MPI_REAL8});
  add_predefined(signed_integer, {MPI_INT, MPI_INTEGER, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR, MPI_INT8_T,
                                  MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER1,
                                  MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8});
  add_predefined(std::is_signed_v<char> ? signed_integer : unsigned_integer, {MPI_CHAR});
  add_predefined(unsigned_integer,
                 {MPI_BYTE, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT,
                  MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T, MPI_C_BOOL, MPI_CXX_BOOL});
  add_predefined(complex, {MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX,
                           MPI_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16});
  add_predefined(long_real, {MPI_LONG_DOUBLE});
  add_predefined(long_complex, {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX});
  add_predefined(fortran_logical, {MPI_LOGICAL});
  add_predefined(integer_and_int, {MPI_SHORT_INT, MPI_2INT, MPI_LONG_INT, MPI_2INTEGER});
  add_predefined(real_and_int, {MPI_FLOAT_INT, MPI_DOUBLE_INT});
  add_predefined(long_real_and_int, {MPI_LONG_DOUBLE_INT});
  add_predefined(real_and_real, {MPI_2REAL, MPI_2DOUBLE_PRECISION});
  add_predefined(other, {MPI_PACKED, MPI_CHARACTER, MPI_WCHAR});
  PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget_datatype, &key_, nullptr);
}

Datatypes::~Datatypes() { PMPI_Type_free_keyval(&key_); }

void Datatypes::add_predefined(ElementKind kind, std::initializer_list<MPI_Datatype> handles) {
  for (MPI_Datatype handle : handles) {
    if (handle == MPI_DATATYPE_NULL) continue;  // an MPI built without Fortran or C++
    std::size_t index = home_of(handle);
    while (table_[index]) index = (index + 1) % table_size;
    predefined_.emplace_back(handle, kind, self_).is_predefined = true;
    table_[index] = &predefined_.back();
  }
}

void Datatypes::dedicate(MPI_Datatype handle, ElementKind kind, const CompiledOperator& op) {
  auto made = std::make_unique<Datatype>(handle, kind, self_);
  made->is_predefined = true;
  made->compiled = &op;
  check(PMPI_Type_set_attr(handle, key_, made.release()));
}

const Datatype* Datatypes::find_derived(MPI_Datatype handle) {
  if (handle == MPI_DATATYPE_NULL || handle == MPI_Datatype{}) return nullptr;
  if (const Datatype* const known = attached_to(handle)) return known;
  auto made = std::make_unique<Datatype>(handle, ElementKind::other, self_);
  // Replacing the attribute would free it under a thread that attached it first.
  const std::scoped_lock lock(attaching_);
  if (const Datatype* const known = attached_to(handle)) return known;
  check(PMPI_Type_set_attr(handle, key_, made.get()));
  return made.release();
}

const Datatype* Datatypes::attached_to(MPI_Datatype handle) const {
  void* attribute = nullptr;
  int found = 0;
  check(PMPI_Type_get_attr(handle, key_, &attribute, &found));
  return found ? static_cast<const Datatype*>(attribute) : nullptr;
}

}  // namespace topocoll
