#include "api/operator_table.hpp"

#include <array>
#include <bit>

#include "api/registry.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"

namespace topocoll::detail {
namespace {

ElementKind kind_of(Number number) {
  using enum ElementKind;
  constexpr std::array kinds{other, signed_integer, unsigned_integer, real, complex, float16, bfloat16};
  return kinds[static_cast<std::size_t>(number)];
}

struct OperatorNames {
  Operator ours;
  MPI_Op handle;
};

OperatorNames names_of(BuiltIn built_in) {
  switch (built_in) {
    case BuiltIn::max: return {Operator::max, MPI_MAX};
    case BuiltIn::min: return {Operator::min, MPI_MIN};
    case BuiltIn::prod: return {Operator::prod, MPI_PROD};
    case BuiltIn::land: return {Operator::land, MPI_LAND};
    case BuiltIn::lor: return {Operator::lor, MPI_LOR};
    case BuiltIn::band: return {Operator::band, MPI_BAND};
    case BuiltIn::bor: return {Operator::bor, MPI_BOR};
    case BuiltIn::bxor: return {Operator::bxor, MPI_BXOR};
    default: return {Operator::sum, MPI_SUM};
  }
}

MPI_Datatype predefined_type(Number number, std::size_t bytes) {
  const int width = std::countr_zero(bytes);
  switch (number) {
    case Number::real: return bytes == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE;
    case Number::complex: return bytes == 2 * sizeof(float) ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
    case Number::signed_integer: return std::array{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T}[width];
    case Number::unsigned_integer: return std::array{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T}[width];
    default: return MPI_DATATYPE_NULL;
  }
}

}  // namespace

OperatorTable::OperatorTable(bool threaded) : mutex_(threaded) {
  PMPI_Op_create(apply_for_host, 0, &ordered_);
  PMPI_Op_create(apply_for_host, 1, &commutative_);
}

OperatorTable::~OperatorTable() {
  for (auto& [type, entry] : entries_) host().Type_free(&entry.type);
  host().Op_free(&ordered_);
  host().Op_free(&commutative_);
}

OperatorTable::Entry& OperatorTable::take(const Combiner& combiner, std::size_t element_bytes) {
  const auto code = combiner.kernel ? reinterpret_cast<std::uintptr_t>(combiner.kernel)
                                    : reinterpret_cast<std::uintptr_t>(combiner.apply);
  std::unique_lock lock(mutex_);
  std::vector<Entry*>& shelf = shelves_[{code, element_bytes, combiner.number, combiner.built_in, combiner.commutes}];
  if (shelf.empty()) {
    lock.unlock();
    Entry& made = make(combiner, element_bytes, shelf);
    lock.lock();
    shelf.push_back(&made);
  }
  Entry& entry = *shelf.back();
  if (combiner.apply) shelf.pop_back();
  return entry;
}

void OperatorTable::give_back(Entry& entry) {
  const std::scoped_lock lock(mutex_);
  entry.shelf->push_back(&entry);
}

OperatorTable::Entry& OperatorTable::make(const Combiner& combiner, std::size_t element_bytes,
                                          std::vector<Entry*>& shelf) {
  CompiledOperator compiled{.kernel = combiner.kernel, .with_state = combiner.apply, .commutes = combiner.commutes};
  if (combiner.built_in != BuiltIn::none) {
    compiled.built_in = names_of(combiner.built_in).ours;
    compiled.kernel = find_kernel(*compiled.built_in, kind_of(combiner.number), element_bytes);
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  PMPI_Type_contiguous(static_cast<int>(element_bytes), MPI_BYTE, &type);
  PMPI_Type_commit(&type);
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[type] = {type, compiled.commutes ? commutative_ : ordered_, element_bytes, compiled, &shelf};
  lock.unlock();
  if (Job* const job = running_job()) job->datatypes().dedicate(type, kind_of(combiner.number), entry.compiled);
  return entry;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void OperatorTable::apply_for_host(void* lefts, void* rights, int* count, MPI_Datatype* type) {
  OperatorTable& table = Registry::get().operators();
  std::unique_lock lock(table.mutex_);
  const Entry& entry = table.entries_.at(*type);
  lock.unlock();
  auto* const target = static_cast<std::byte*>(rights);
  entry.compiled(target, static_cast<const std::byte*>(lefts), target, *count * entry.element_bytes);
}

void ReductionHandles::assign(const Reduction& reduction, std::size_t element_bytes, bool outlives_description) {
  combiner_ = reduction.combiner;
  element_bytes_ = element_bytes;
  type_ = predefined_type(combiner_->number, element_bytes);
  op_ = names_of(combiner_->built_in).handle;
  if (type_ != MPI_DATATYPE_NULL) return;

  OperatorTable::Entry& entry = Registry::get().operators().take(*combiner_, element_bytes);
  type_ = entry.type;
  op_ = entry.op;
  if (!combiner_->apply) return;
  lent_ = &entry;
  entry.compiled.state = outlives_description ? copy_ = combiner_->clone(reduction.op) : reduction.op;
}

std::pair<MPI_Datatype, MPI_Op> ReductionHandles::for_host() const {
  const bool is_unsigned = combiner_->number == Number::unsigned_integer;
  const bool is_narrow = (is_unsigned || combiner_->number == Number::signed_integer) && element_bytes_ < 4;
  if (!is_narrow && !(is_unsigned && (op_ == MPI_MIN || op_ == MPI_MAX))) return {type_, op_};
  const OperatorTable::Entry& entry = Registry::get().operators().take(*combiner_, element_bytes_);
  return {entry.type, entry.op};
}

void ReductionHandles::give_back() noexcept {
  Registry::get().operators().give_back(*lent_);
  if (copy_) combiner_->destroy(copy_);
}

}  // namespace topocoll::detail
