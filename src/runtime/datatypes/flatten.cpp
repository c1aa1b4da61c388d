#include "runtime/datatypes/flatten.hpp"

#include <array>
#include <span>
#include <tuple>

#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

struct Envelope {
  int combiner = 0;
  MPI_Count integers = 0;
  MPI_Count addresses = 0;
  MPI_Count large_counts = 0;
  MPI_Count types = 0;

  explicit Envelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
    PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
#else
    std::array<int, 3> counts{};
    PMPI_Type_get_envelope(type, counts.data(), &counts[1], &counts[2], &combiner);
    std::tie(integers, addresses, types) = std::tuple_cat(counts);
#endif
  }

  /// Built from no other type. Such types are never freed.
  bool is_basic() const { return types == 0 && large_counts == 0 && combiner != MPI_COMBINER_STRUCT; }
};

/// The arguments of the call that built a type.
struct Constructor {
  int combiner;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Datatype> types;

  Constructor(MPI_Datatype type, const Envelope& envelope)
      : combiner(envelope.combiner), integers(envelope.integers), addresses(envelope.addresses), types(envelope.types) {
    PMPI_Type_get_contents(type, static_cast<int>(integers.size()), static_cast<int>(addresses.size()),
                           static_cast<int>(types.size()), integers.data(), addresses.data(), types.data());
  }
  Constructor(const Constructor&) = delete;
  Constructor& operator=(const Constructor&) = delete;
  ~Constructor() {
    for (MPI_Datatype& type : types)
      if (!Envelope(type).is_basic()) host().Type_free(&type);
  }
};

MPI_Aint extent_of(MPI_Datatype type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(type, &lower_bound, &extent);
  return extent;
}

std::optional<Stripes> flatten_basic(MPI_Datatype type) {
  int size = 0;
  MPI_Aint start = 0;
  MPI_Aint span = 0;
  PMPI_Type_size(type, &size);
  PMPI_Type_get_true_extent(type, &start, &span);
  if (size != span && size != 0) return std::nullopt;
  return Stripes({start, static_cast<std::size_t>(size)});
}

std::optional<Stripes> repeated(const std::optional<Stripes>& part, MPI_Aint offset, int count, MPI_Aint stride) {
  Stripes all;
  if (!part || !all.repeat(*part, offset, count, stride)) return std::nullopt;
  return all;
}

/// The indexed types and structures: a list of blocks, each with a place, a length and a type.
std::optional<Stripes> flatten_blocks(const Constructor& made) {
  const int blocks = made.integers[0];
  const bool one_length = made.combiner == MPI_COMBINER_INDEXED_BLOCK || made.combiner == MPI_COMBINER_HINDEXED_BLOCK;
  const std::span lengths = std::span(made.integers).subspan(1, one_length ? 1 : blocks);
  const std::span indices = std::span(made.integers).subspan(1 + lengths.size());
  Stripes all;
  std::optional<Stripes> part;
  MPI_Aint extent = 0;
  for (int block = 0; block < blocks; ++block) {
    if (block < std::ssize(made.types)) {
      part = flatten(made.types[block]);
      extent = extent_of(made.types[block]);
    }
    const MPI_Aint offset = made.addresses.empty() ? indices[block] * extent : made.addresses[block];
    if (!part || !all.repeat(*part, offset, lengths[one_length ? 0 : block], extent)) return std::nullopt;
  }
  return all;
}

std::optional<Stripes> flatten_subarray(const Constructor& made) {
  const int dimensions = made.integers[0];
  const int* const sizes = &made.integers[1];
  const int* const subsizes = sizes + dimensions;
  const int* const starts = subsizes + dimensions;
  std::optional<Stripes> part = flatten(made.types[0]);
  MPI_Aint stride = extent_of(made.types[0]);
  for (int outward = 0; outward < dimensions; ++outward) {
    const int dimension = made.integers.back() == MPI_ORDER_C ? dimensions - 1 - outward : outward;
    part = repeated(part, starts[dimension] * stride, subsizes[dimension], stride);
    stride *= sizes[dimension];
  }
  return part;
}

std::optional<Stripes> flatten_vector(const Constructor& made) {
  const MPI_Aint extent = extent_of(made.types[0]);
  const MPI_Aint stride = made.addresses.empty() ? made.integers[2] * extent : made.addresses[0];
  return repeated(repeated(flatten(made.types[0]), 0, made.integers[1], extent), 0, made.integers[0], stride);
}

}  // namespace

std::optional<Stripes> flatten(MPI_Datatype type) {
  const Envelope envelope(type);
  if (envelope.is_basic()) return flatten_basic(type);
  if (envelope.large_counts > 0) return std::nullopt;
  const Constructor made(type, envelope);
  switch (made.combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED: return flatten(made.types[0]);
    case MPI_COMBINER_CONTIGUOUS:
      return repeated(flatten(made.types[0]), 0, made.integers[0], extent_of(made.types[0]));
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: return flatten_vector(made);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT: return flatten_blocks(made);
    case MPI_COMBINER_SUBARRAY: return flatten_subarray(made);
    default: return std::nullopt;
  }
}

}  // namespace topocoll
