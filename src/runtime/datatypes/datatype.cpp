#include "runtime/datatypes/datatype.hpp"

#include <algorithm>

#include "runtime/datatypes/flatten.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll {
namespace {

constexpr std::size_t largest_host_batch = std::size_t{1} << 30;

/// A committed type of exactly so many bytes, beyond what an int can count.
class PackedBytes {
 public:
  explicit PackedBytes(std::size_t bytes) {
    MPI_Datatype chunk = MPI_DATATYPE_NULL;
    check(PMPI_Type_contiguous(largest_host_batch, MPI_PACKED, &chunk));
    const std::size_t rest = bytes % largest_host_batch;
    const std::array lengths{static_cast<int>(bytes / largest_host_batch), static_cast<int>(rest)};
    const std::array<MPI_Aint, 2> offsets{0, static_cast<MPI_Aint>(bytes - rest)};
    const std::array<MPI_Datatype, 2> types{chunk, MPI_PACKED};
    check(PMPI_Type_create_struct(2, lengths.data(), offsets.data(), types.data(), &type_));
    host().Type_free(&chunk);
    check(PMPI_Type_commit(&type_));
  }
  PackedBytes(const PackedBytes&) = delete;
  PackedBytes& operator=(const PackedBytes&) = delete;
  ~PackedBytes() { host().Type_free(&type_); }

  MPI_Datatype type() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// For what MPI_Pack cannot do: it counts bytes in an int, and MPICH's refuses MPI_BOTTOM.
void copy_as_message(const void* from, int from_count, MPI_Datatype from_type, void* to, int to_count,
                     MPI_Datatype to_type, MPI_Comm self) {
  constexpr unsigned tags = 32767;
  static std::atomic<unsigned> copies = 0;
  const int tag = static_cast<int>(copies++ % tags);  // other threads and non-blocking calls may be copying too
  check(PMPI_Sendrecv(from, from_count, from_type, 0, tag, to, to_count, to_type, 0, tag, self, MPI_STATUS_IGNORE));
}

/// Calls `copy` with the offset among the elements, the offset in the packed bytes, and the count of each batch.
template <class Copy>
void in_batches(const Datatype& type, std::size_t count, Copy copy) {
  const std::size_t batch = std::max<std::size_t>(1, largest_host_batch / type.size);
  for (std::size_t first = 0; first < count; first += batch)
    copy(static_cast<MPI_Aint>(first) * type.extent, first * type.size,
         static_cast<int>(std::min(batch, count - first)));
}

}  // namespace

Datatype::Datatype(MPI_Datatype type, ElementKind element_kind, MPI_Comm private_self)
    : handle(type), kind(element_kind), self(private_self) {
  MPI_Count bytes = 0;
  MPI_Aint data_span = 0;
  PMPI_Type_size_x(type, &bytes);
  PMPI_Type_get_extent(type, &lower_bound, &extent);
  PMPI_Type_get_true_extent(type, &data_start, &data_span);
  size = bytes;
  data_end = data_start + data_span;
  stripes = size == 0 ? Stripes() : flatten(type);
  one_run = stripes && stripes->is_one_run();
  if (one_run && size > 0) data_start = stripes->list().front().offset;
  dense = size == 0 || (one_run && extent == bytes);
}

bool Datatype::check_commit() const {
  std::byte nothing{};
  int position = 0;
  return committed = PMPI_Pack(&nothing, 0, handle, &nothing, 1, &position, self) == MPI_SUCCESS;
}

void Datatype::pack(const std::byte* elements, std::size_t count, std::byte* packed) const {
  if (stripes) return stripes->pack(elements, count, extent, packed);
  in_batches(*this, count, [&](MPI_Aint from, std::size_t to, int batch) {
    if (size > largest_host_batch || !displaced(elements, from))
      return copy_as_message(displaced(elements, from), batch, handle, packed + to, 1, PackedBytes(batch * size).type(),
                             self);
    int position = 0;
    check(PMPI_Pack(displaced(elements, from), batch, handle, packed + to, static_cast<int>(batch * size), &position,
                    self));
  });
}

void Datatype::unpack(const std::byte* packed, std::size_t count, std::byte* elements) const {
  if (stripes) return stripes->unpack(packed, count, extent, elements);
  in_batches(*this, count, [&](MPI_Aint to, std::size_t from, int batch) {
    if (size > largest_host_batch || !displaced(elements, to))
      return copy_as_message(packed + from, 1, PackedBytes(batch * size).type(), displaced(elements, to), batch, handle,
                             self);
    int position = 0;
    check(PMPI_Unpack(packed + from, static_cast<int>(batch * size), &position, displaced(elements, to), batch, handle,
                      self));
  });
}

}  // namespace topocoll
