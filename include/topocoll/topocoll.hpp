#pragma once

#include <span>

#include <mpi.h>

#include "topocoll/allocator.hpp"
#include "topocoll/elements.hpp"

namespace topocoll {

/// Blocking collectives on an MPI communicator, which stays the caller's and must outlive this object.
///
/// Ranges of the wrong size throw std::invalid_argument before anything is sent. An MPI error goes to the
/// communicator's error handler and, if that returns, throws std::runtime_error.
class Communicator {
 public:
  /// Without the interposer, a program's first Communicator must be MPI_COMM_WORLD's, made by all ranks together. That
  /// starts the runtime, and throws std::runtime_error on all ranks if the settings are wrong.
  explicit Communicator(MPI_Comm comm);

  MPI_Comm handle() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  void barrier() const;

  template <Writable Data>
  void bcast(Data&& data, int root) const {
    bcast_bytes(output(data), root);
  }

  /// `out` is as long as `in`, and is used on the root only.
  template <Readable In, WritableFrom<In> Out, OperatorFor<In> Op>
  void reduce(const In& in, Out&& out, Op /*op*/, int root) const {
    reduce_bytes(Combine::reduce, input(in), output(out), detail::reduction_of<Op, In>(), root);
  }

  /// In this and the other reductions, `out` may be `in` itself.
  template <Readable In, WritableFrom<In> Out, OperatorFor<In> Op>
  void allreduce(const In& in, Out&& out, Op /*op*/) const {
    reduce_bytes(Combine::allreduce, input(in), output(out), detail::reduction_of<Op, In>());
  }

  /// `in` has a block as long as `out` for each rank.
  template <Readable In, WritableFrom<In> Out, OperatorFor<In> Op>
  void reduce_scatter_block(const In& in, Out&& out, Op /*op*/) const {
    reduce_bytes(Combine::reduce_scatter_block, input(in), output(out), detail::reduction_of<Op, In>());
  }

  template <Readable In, WritableFrom<In> Out, OperatorFor<In> Op>
  void scan(const In& in, Out&& out, Op /*op*/) const {
    reduce_bytes(Combine::scan, input(in), output(out), detail::reduction_of<Op, In>());
  }

  /// Leaves rank 0's `out` as it is.
  template <Readable In, WritableFrom<In> Out, OperatorFor<In> Op>
  void exscan(const In& in, Out&& out, Op /*op*/) const {
    reduce_bytes(Combine::exscan, input(in), output(out), detail::reduction_of<Op, In>());
  }

  /// `out` has a block as long as `in` for each rank, and is used on the root only.
  template <Readable In, WritableFrom<In> Out>
  void gather(const In& in, Out&& out, int root) const {
    move_bytes(Move::gather, input(in), output(out), root);
  }

  template <Readable In, WritableFrom<In> Out>
  void allgather(const In& in, Out&& out) const {
    move_bytes(Move::allgather, input(in), output(out));
  }

  /// `in` has a block as long as `out` for each rank, and is used on the root only.
  template <Readable In, WritableFrom<In> Out>
  void scatter(const In& in, Out&& out, int root) const {
    move_bytes(Move::scatter, input(in), output(out), root);
  }

  /// Both have an equal block for each rank. `out` may be `in` itself.
  template <Readable In, WritableFrom<In> Out>
  void alltoall(const In& in, Out&& out) const {
    require_blocks(std::ranges::size(in));
    move_bytes(Move::alltoall, input(in), output(out));
  }

 private:
  enum class Combine { reduce, allreduce, reduce_scatter_block, scan, exscan };
  enum class Move { gather, allgather, scatter, alltoall };
  using Input = std::span<const std::byte>;
  using Output = std::span<std::byte>;

  static Input input(const auto& range) {
    return std::as_bytes(std::span(std::ranges::data(range), std::ranges::size(range)));
  }
  static Output output(auto& range) {
    return std::as_writable_bytes(std::span(std::ranges::data(range), std::ranges::size(range)));
  }

  void require_blocks(std::size_t elements) const;
  void bcast_bytes(Output data, int root) const;
  void reduce_bytes(Combine kind, Input in, Output out, const detail::Reduction& reduction, int root = 0) const;
  void move_bytes(Move kind, Input in, Output out, int root = 0) const;

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace topocoll
