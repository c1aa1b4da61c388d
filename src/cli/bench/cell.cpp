#include "cli/bench/cell.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <sstream>

#include <fmt/format.h>

#include "topology/byte_size.hpp"
#include "topology/input_error.hpp"
#include "topology/spelling.hpp"

namespace topocoll::cli::bench {
namespace {

// With a stride, displacements in bytes must still fit MPI_Alltoallw's ints.
constexpr std::size_t largest_size = std::size_t{512} << 20;

template <class Value>
void store_number(std::byte* element, std::int64_t value) {
  const auto number = static_cast<Value>(value);
  std::memcpy(element, &number, sizeof number);
}

/// The index equals the value, so that MAXLOC gives what MAX does.
template <class Value>
void store_located(std::byte* element, std::int64_t value) {
  store_number<Value>(element, value);
  store_number<int>(element + sizeof(Value), value);
}

template <class Value>
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void add_numbers(void* in, void* inout, int* count, MPI_Datatype* type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(*type, &lower_bound, &extent);
  const long stride = extent / static_cast<long>(sizeof(Value));
  const long end = *count * stride;
  for (long i = 0; i < end; i += stride) static_cast<Value*>(inout)[i] += static_cast<const Value*>(in)[i];
}

template <class Value>
Type number_type(std::string_view name, MPI_Datatype handle) {
  const auto kind = std::is_integral_v<Value> ? Type::integer : Type::real;
  return {name, handle, kind, sizeof(Value), store_number<Value>, add_numbers<Value>};
}

std::span<const Type> known_types() {
  static const std::array all{
      number_type<double>("double", MPI_DOUBLE),
      number_type<float>("float", MPI_FLOAT),
      number_type<std::int8_t>("int8", MPI_INT8_T),
      number_type<std::int16_t>("int16", MPI_INT16_T),
      number_type<std::int32_t>("int32", MPI_INT32_T),
      number_type<std::int64_t>("int64", MPI_INT64_T),
      number_type<std::uint8_t>("uint8", MPI_UINT8_T),
      number_type<std::uint16_t>("uint16", MPI_UINT16_T),
      number_type<std::uint32_t>("uint32", MPI_UINT32_T),
      number_type<std::uint64_t>("uint64", MPI_UINT64_T),
      Type{"double-int", MPI_DOUBLE_INT, Type::located, 2 * sizeof(double), store_located<double>, nullptr},
      Type{"2int", MPI_2INT, Type::located, 2 * sizeof(int), store_located<int>, nullptr},
  };
  return all;
}

std::span<const Operator> known_operators() {
  using Number = std::int64_t;
  constexpr int numbers = Type::integer | Type::real;
  const auto least = [](Number a, Number b) { return std::min(a, b); };
  const auto greatest = [](Number a, Number b) { return std::max(a, b); };
  static const auto all = std::to_array<Operator>({
      {"sum", MPI_SUM, numbers, [](Number a, Number b) { return a + b; }},
      {"prod", MPI_PROD, numbers, [](Number a, Number b) { return a * b; }},
      {"min", MPI_MIN, numbers, least},
      {"max", MPI_MAX, numbers, greatest},
      {"band", MPI_BAND, Type::integer, [](Number a, Number b) { return a & b; }},
      {"bor", MPI_BOR, Type::integer, [](Number a, Number b) { return a | b; }},
      {"bxor", MPI_BXOR, Type::integer, [](Number a, Number b) { return a ^ b; }},
      {"land", MPI_LAND, Type::integer, [](Number a, Number b) -> Number { return a && b; }},
      {"lor", MPI_LOR, Type::integer, [](Number a, Number b) -> Number { return a || b; }},
      {"lxor", MPI_LXOR, Type::integer, [](Number a, Number b) -> Number { return !a != !b; }},
      {"minloc", MPI_MINLOC, Type::located, least},
      {"maxloc", MPI_MAXLOC, Type::located, greatest},
  });
  return all;
}

struct NamedCollective {
  std::string_view name;
  Collective collective;
};

constexpr auto mpi_collectives = [] {
  std::array<NamedCollective, static_cast<std::size_t>(Collective::multicast)> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = {collective_names[i], static_cast<Collective>(i)};
  return all;
}();

struct NamedVariation {
  std::string_view name;
  bool Variation::*flag;
};

constexpr auto known_variations = std::to_array<NamedVariation>({
    {"plain", nullptr},
    {"in-place", &Variation::in_place},
    {"strided", &Variation::strided},
    {"user-operator", &Variation::user_operator},
    {"subcommunicator", &Variation::subcommunicator},
    {"nonblocking", &Variation::nonblocking},
    {"changing-sizes", &Variation::changing_sizes},
    {"back-to-back", &Variation::back_to_back},
    {"late-rank", &Variation::late_rank},
});

std::vector<std::string_view> names_in(const auto& table) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

const auto& entry_named(const auto& table, std::string_view name, std::string_view what) {
  for (const auto& entry : table)
    if (entry.name == folded(name)) return entry;
  throw InputError(unknown_name(what, name, names_in(table)));
}

std::vector<std::string_view> with_all_spelt_out(const std::vector<std::string>& names, const auto& table) {
  std::vector<std::string_view> spelt_out;
  for (const std::string& name : names)
    if (folded(name) == "all")
      std::ranges::copy(names_in(table), std::back_inserter(spelt_out));
    else
      spelt_out.emplace_back(name);
  return spelt_out;
}

template <class Table>
auto entries_named(const Table& table, const std::vector<std::string>& names, std::string_view what) {
  std::vector<const typename Table::value_type*> entries;
  for (const auto& name : with_all_spelt_out(names, table)) entries.push_back(&entry_named(table, name, what));
  return entries;
}

Variation parse_variation(const std::string& text) {
  Variation variation{.name = text};
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, '+');)
    if (const auto flag = entry_named(known_variations, part, "variation").flag) variation.*flag = true;
  return variation;
}

/// Whether the variation changes anything about the collective.
bool applies(const Variation& variation, Collective collective) {
  if (variation.user_operator) return reduces(collective);
  if (collective == Collective::barrier && (variation.strided || variation.changing_sizes)) return false;
  return !variation.in_place || (collective != Collective::barrier && collective != Collective::bcast);
}

std::vector<const Operator*> operators_for(const Cell& cell, std::vector<const Operator*> chosen) {
  if (!reduces(cell.collective)) return {nullptr};
  // Predefined operators take no derived datatypes.
  if (cell.variation.user_operator || cell.variation.strided) chosen = {known_operators().data()};
  std::erase_if(chosen, [&](const Operator* op) { return (op->kinds & cell.type->kind) == 0; });
  return chosen;
}

}  // namespace

std::vector<std::size_t> parse_sizes(const std::vector<std::string>& texts) {
  std::vector<std::size_t> sizes;
  for (const auto& text : texts)
    if (sizes.emplace_back(parse_byte_size(text)) > largest_size)
      throw InputError(fmt::format("the size {} is past bench's limit of 512 MiB", text));
  return sizes;
}

std::vector<Cell> cells_of(const Selection& selection) {
  const auto collectives = entries_named(mpi_collectives, selection.collectives, "collective");
  const auto types = entries_named(known_types(), selection.types, "type");
  const auto operators = entries_named(known_operators(), selection.operators, "operator");
  const auto sizes = parse_sizes(selection.sizes);

  std::vector<Cell> cells;
  const auto add_cells = [&](Cell cell) {
    for (const Type* type : types) {
      cell.type = type;
      for (const Operator* op : operators_for(cell, operators))
        for (const std::size_t bytes : sizes) cells.push_back({cell.collective, bytes, type, op, cell.variation});
    }
  };
  for (const auto& name : with_all_spelt_out(selection.variations, known_variations)) {
    const Variation variation = parse_variation(std::string(name));
    for (const NamedCollective* named : collectives) {
      const Cell cell{named->collective, 0, types.front(), nullptr, variation};
      if (!applies(variation, cell.collective)) continue;
      cell.collective == Collective::barrier ? cells.push_back(cell) : add_cells(cell);
    }
  }
  if (cells.empty())
    throw InputError(
        "nothing to time: MPI allows no combination of these collectives, types, operators and variations");
  return cells;
}

}  // namespace topocoll::cli::bench
