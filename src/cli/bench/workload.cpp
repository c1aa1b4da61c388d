#include "cli/bench/workload.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace topocoll::cli::bench {
namespace {

using enum Collective;

// Data repeats with this period, so that it is written and checked at the speed of memcpy for any type.
constexpr long period = 61;

bool is_all_to_all(Collective c) { return is_one_of(c, {alltoall, alltoallv, alltoallw}); }
bool is_scatter(Collective c) { return is_one_of(c, {scatter, scatterv}); }
bool is_gather(Collective c) { return is_one_of(c, {gather, gatherv}); }
bool is_reduce_scatter(Collective c) { return is_one_of(c, {reduce_scatter, reduce_scatter_block}); }
bool has_one_block(Collective c) { return is_one_of(c, {barrier, bcast, reduce, allreduce, scan, exscan}); }

}  // namespace

Workload::Workload(Cell cell) : cell_(std::move(cell)), type_(cell_.type->handle) {
  const Variation& variation = cell_.variation;
  if (variation.subcommunicator) {
    const int world_rank = rank_in(MPI_COMM_WORLD);
    PMPI_Comm_split(MPI_COMM_WORLD, size_of(MPI_COMM_WORLD) >= 4 ? world_rank % 2 : 0, -world_rank, &comm_);
  }
  rank_ = rank_in(comm_);
  size_ = size_of(comm_);
  stride_ = cell_.type->extent * (variation.strided ? 2 : 1);
  if (variation.strided) {
    PMPI_Type_create_resized(cell_.type->handle, 0, stride_, &type_);
    PMPI_Type_commit(&type_);
  }
  types_.assign(size_, type_);
  if (cell_.op) op_ = cell_.op->handle;
  if (cell_.op && (variation.user_operator || variation.strided)) PMPI_Op_create(cell_.type->add, 1, &op_);

  const long blocks = has_one_block(cell_.collective) ? 1 : size_;
  full_block_ = std::max<long>(cell_.bytes > 0, static_cast<long>(cell_.bytes) / cell_.type->extent / blocks);
  set_block(full_block_);
  bytes_ = blocks_.total * cell_.type->extent;
  in_.resize(std::max(blocks_.total, 1L) * stride_);
  out_.resize(in_.size());
}

Workload::~Workload() {
  if (cell_.op && op_ != cell_.op->handle) MPI_Op_free(&op_);
  if (type_ != cell_.type->handle) MPI_Type_free(&type_);
  if (comm_ != MPI_COMM_WORLD) MPI_Comm_free(&comm_);
}

// Where a collective takes counts, blocks are alternately half and one and a half times the mean.
void Workload::set_block(long block) {
  block_ = static_cast<int>(block);
  blocks_ = {};
  const int shift = is_all_to_all(cell_.collective) ? rank_ : 0;
  const int difference = has_varying_counts(cell_.collective) ? block_ / 2 : 0;
  for (int peer = 0; peer < (has_one_block(cell_.collective) ? 1 : size_); ++peer) {
    blocks_.offsets.push_back(static_cast<int>(blocks_.total));
    blocks_.byte_offsets.push_back(static_cast<int>(blocks_.total * stride_));
    blocks_.total += blocks_.counts.emplace_back((peer + shift) % 2 ? block_ - difference : block_ + difference);
  }
  own_count_ = has_one_block(cell_.collective) ? block_ : blocks_.counts[rank_];
}

Workload::Values Workload::message(int from, int to) const {
  const long shift = iteration_ + 7L * from + 3L * to;
  if (!cell_.op) return [=](long i) { return (i + shift) % period; };
  // All operands but one are 1, so that no sum or product outgrows a float on any number of ranks.
  return [=, this](long i) { return i % period % size_ == from ? (i + shift) % period : 1; };
}

Workload::Values Workload::reduction(int ranks, long first) const {
  std::vector<std::int64_t> results(period);
  for (int from = 0; from < ranks; ++from) {
    const Values operand = message(from, 0);
    for (long i = 0; i < period; ++i) results[i] = from ? cell_.op->apply(results[i], operand(i)) : operand(i);
  }
  return [=](long i) { return results[(first + i) % period]; };
}

const std::vector<std::byte>& Workload::tile(const Values& values, long count) {
  const long elements = std::min(count, period);
  const long repeats = std::clamp(count / period, 1L, 16L);
  tile_.assign(elements * stride_ * repeats, std::byte{0});
  for (long i = 0; i < elements; ++i) cell_.type->store(&tile_[i * stride_], values(i));
  for (long copy = 1; copy < repeats; ++copy)
    std::copy_n(tile_.begin(), period * stride_, &tile_[copy * period * stride_]);
  return tile_;
}

void Workload::write(std::vector<std::byte>& buffer, long first, long count, const Values& values) {
  const auto& bytes = tile(values, count);
  for (std::size_t at = first * stride_, end = (first + count) * stride_; at < end; at += bytes.size())
    std::memcpy(&buffer[at], bytes.data(), std::min(bytes.size(), end - at));
}

bool Workload::out_holds(long first, long count, const Values& values) {
  const auto& bytes = tile(values, count);
  for (std::size_t at = first * stride_, end = (first + count) * stride_; at < end; at += bytes.size())
    if (std::memcmp(&out_[at], bytes.data(), std::min(bytes.size(), end - at)) != 0) return false;
  return true;
}

void Workload::prepare(int iteration) {
  iteration_ = iteration;
  // MPICH 4.0 crashes in a long reduce in place at any other root than 0.
  root_ = cell_.collective == reduce && cell_.variation.in_place ? 0 : iteration % size_;
  if (cell_.variation.changing_sizes) set_block(full_block_ - iteration * 7919L % (full_block_ / 2 + 1));

  const Collective collective = cell_.collective;
  in_place_ = cell_.variation.in_place && (!has_root(collective) || rank_ == root_);
  auto& input = in_place_ && !is_scatter(collective) ? out_ : in_;
  if (collective == bcast) {
    if (rank_ == root_) write(out_, 0, block_, message(root_, 0));
  } else if (cell_.op) {
    write(input, 0, blocks_.total, message(rank_, 0));
  } else if (is_all_to_all(collective) || is_scatter(collective)) {
    for (int to = 0; to < size_ && (rank_ == root_ || is_all_to_all(collective)); ++to)
      write(input, blocks_.offsets[to], blocks_.counts[to], message(rank_, to));
  } else if (collective != barrier) {
    write(input, in_place_ ? blocks_.offsets[rank_] : 0, own_count_, message(rank_, 0));
  }
}

void Workload::call(const HostMpi& mpi) {
  const auto invoke = [this](auto blocking, auto nonblocking, auto... arguments) {
    if (!cell_.variation.nonblocking) return blocking(arguments..., comm_);
    MPI_Request request{};
    nonblocking(arguments..., comm_, &request);
    return PMPI_Wait(&request, MPI_STATUS_IGNORE);
  };
  void* const out = out_.data();
  void* const in = in_place_ ? MPI_IN_PLACE : in_.data();
  void* const scattered = in_place_ ? MPI_IN_PLACE : out;
  const int n = block_;
  const int own = own_count_;
  const int* const counts = blocks_.counts.data();
  const int* const at = blocks_.offsets.data();
  const int* const byte_at = blocks_.byte_offsets.data();
  MPI_Datatype t = type_;

  switch (cell_.collective) {
    case barrier: invoke(mpi.Barrier, mpi.Ibarrier); break;
    case bcast: invoke(mpi.Bcast, mpi.Ibcast, out, n, t, root_); break;
    case reduce: invoke(mpi.Reduce, mpi.Ireduce, in, out, n, t, op_, root_); break;
    case allreduce: invoke(mpi.Allreduce, mpi.Iallreduce, in, out, n, t, op_); break;
    case reduce_scatter_block: invoke(mpi.Reduce_scatter_block, mpi.Ireduce_scatter_block, in, out, n, t, op_); break;
    case reduce_scatter: invoke(mpi.Reduce_scatter, mpi.Ireduce_scatter, in, out, counts, t, op_); break;
    case allgather: invoke(mpi.Allgather, mpi.Iallgather, in, n, t, out, n, t); break;
    case allgatherv: invoke(mpi.Allgatherv, mpi.Iallgatherv, in, own, t, out, counts, at, t); break;
    case alltoall: invoke(mpi.Alltoall, mpi.Ialltoall, in, n, t, out, n, t); break;
    case alltoallv: invoke(mpi.Alltoallv, mpi.Ialltoallv, in, counts, at, t, out, counts, at, t); break;
    case alltoallw:
      invoke(mpi.Alltoallw, mpi.Ialltoallw, in, counts, byte_at, types_.data(), out, counts, byte_at, types_.data());
      break;
    case gather: invoke(mpi.Gather, mpi.Igather, in, n, t, out, n, t, root_); break;
    case gatherv: invoke(mpi.Gatherv, mpi.Igatherv, in, own, t, out, counts, at, t, root_); break;
    case scatter: invoke(mpi.Scatter, mpi.Iscatter, in_.data(), n, t, scattered, n, t, root_); break;
    case scatterv: invoke(mpi.Scatterv, mpi.Iscatterv, in_.data(), counts, at, t, scattered, own, t, root_); break;
    case scan: invoke(mpi.Scan, mpi.Iscan, in, out, n, t, op_); break;
    case exscan: invoke(mpi.Exscan, mpi.Iexscan, in, out, n, t, op_); break;
    case multicast: break;
  }
}

bool Workload::gives_right_result(const HostMpi& mpi, int iteration) {
  std::ranges::fill(out_, std::byte{0});
  prepare(iteration);
  call(mpi);

  const Collective collective = cell_.collective;
  if ((collective == reduce || is_gather(collective)) && rank_ != root_) return true;
  if (collective == barrier || (collective == exscan && rank_ == 0)) return true;
  if (collective == bcast) return out_holds(0, block_, message(root_, 0));
  if (is_scatter(collective)) return in_place_ || out_holds(0, own_count_, message(root_, rank_));
  if (is_reduce_scatter(collective)) return out_holds(0, own_count_, reduction(size_, blocks_.offsets[rank_]));
  if (collective == scan || collective == exscan)
    return out_holds(0, block_, reduction(collective == scan ? rank_ + 1 : rank_, 0));
  if (cell_.op) return out_holds(0, block_, reduction(size_, 0));
  for (int from = 0; from < size_; ++from)
    if (!out_holds(blocks_.offsets[from], blocks_.counts[from], message(from, is_all_to_all(collective) ? rank_ : 0)))
      return false;
  return true;
}

}  // namespace topocoll::cli::bench
