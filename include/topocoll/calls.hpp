#pragma once

#include <utility>

#include <mpi.h>

#include "topocoll/description.hpp"

namespace topocoll {

/// A send to it, or a receive from it, does nothing.
inline constexpr int no_rank = MPI_PROC_NULL;

/// Every call of a communicator, each described once. The `Way` decides what becomes of the description: it is run,
/// started, kept, put on a stream or explained. See Communicator.
///
/// Data is a contiguous range or a single value. A range of the wrong size throws std::invalid_argument before anything
/// is sent. For a call in place, `in` is `in_place`, or the smaller of the two is this rank's block of the larger.
template <class Way>
class Calls {
  static constexpr Use use = Way::use;
  using Kind = detail::Kind;

 public:
  explicit Calls(Way way) : way_(std::move(way)) {}

  auto barrier() const { return way_({Kind::barrier}); }

  template <Output<use> Data>
  auto bcast(Data&& data, int root) const {
    return way_({Kind::bcast, {}, detail::side(data), root});
  }

  /// `out` is as long as `in`, and is used on the root only.
  template <Output<use> Out, InputFor<Out, use> In, OperatorFor<Out, use> Op>
  auto reduce(In&& in, Out&& out, Op op, int root) const {
    return way_({Kind::reduce, detail::side(in), detail::side(out), root, detail::reduction<Out>(op)});
  }

  template <Output<use> Out, InputFor<Out, use> In, OperatorFor<Out, use> Op>
  auto allreduce(In&& in, Out&& out, Op op) const {
    return way_({Kind::allreduce, detail::side(in), detail::side(out), 0, detail::reduction<Out>(op)});
  }

  /// `in` has a block as long as `out` for each rank. In place, the result comes first in the range.
  template <Output<use> Out, InputFor<Out, use> In, OperatorFor<Out, use> Op>
  auto reduce_scatter_block(In&& in, Out&& out, Op op) const {
    return way_({Kind::reduce_scatter_block, detail::side(in), detail::side(out), 0, detail::reduction<Out>(op)});
  }

  /// The same with blocks of so many elements, back to back.
  template <Output<use> Out, InputFor<Out, use> In, OperatorFor<Out, use> Op>
  auto reduce_scatter(In&& in, Integers counts, Out&& out, Op op) const {
    const Partition blocks(counts);
    return way_({Kind::reduce_scatter, detail::side(in, &blocks), detail::side(out), 0, detail::reduction<Out>(op)});
  }

  template <Output<use> Out, InputFor<Out, use> In, OperatorFor<Out, use> Op>
  auto scan(In&& in, Out&& out, Op op) const {
    return way_({Kind::scan, detail::side(in), detail::side(out), 0, detail::reduction<Out>(op)});
  }

  /// Rank 0 gets no result.
  template <Output<use> Out, InputFor<Out, use> In, OperatorFor<Out, use> Op>
  auto exscan(In&& in, Out&& out, Op op) const {
    return way_({Kind::exscan, detail::side(in), detail::side(out), 0, detail::reduction<Out>(op)});
  }

  /// `out` has a block as long as `in` for each rank, and is used on the root only.
  template <Output<use> Out, InputFor<Out, use> In>
  auto gather(In&& in, Out&& out, int root) const {
    return way_({Kind::gather, detail::side(in), detail::side(out), root});
  }

  template <Output<use> Out, InputFor<Out, use> In>
  auto gatherv(In&& in, Out&& out, const Partition& blocks, int root) const {
    return way_({Kind::gatherv, detail::side(in), detail::side(out, &blocks), root});
  }

  template <Output<use> Out, InputFor<Out, use> In>
  auto allgather(In&& in, Out&& out) const {
    return way_({Kind::allgather, detail::side(in), detail::side(out)});
  }

  template <Output<use> Out, InputFor<Out, use> In>
  auto allgatherv(In&& in, Out&& out, const Partition& blocks) const {
    return way_({Kind::allgatherv, detail::side(in), detail::side(out, &blocks)});
  }

  /// `in` has a block as long as `out` for each rank, and is used on the root only.
  template <Output<use> Out, InputFor<Out, use> In>
  auto scatter(In&& in, Out&& out, int root) const {
    return way_({Kind::scatter, detail::side(in), detail::side(out), root});
  }

  template <Output<use> Out, InputFor<Out, use> In>
  auto scatterv(In&& in, const Partition& blocks, Out&& out, int root) const {
    return way_({Kind::scatterv, detail::side(in, &blocks), detail::side(out), root});
  }

  /// Both have an equal block for each rank.
  template <Output<use> Out, InputFor<Out, use> In>
  auto alltoall(In&& in, Out&& out) const {
    return way_({Kind::alltoall, detail::side(in), detail::side(out)});
  }

  template <Output<use> Out, InputFor<Out, use> In>
  auto alltoallv(In&& in, const Partition& in_blocks, Out&& out, const Partition& out_blocks) const {
    return way_({Kind::alltoallv, detail::side(in, &in_blocks), detail::side(out, &out_blocks)});
  }

  /// Between two ranks the n-th send meets the n-th receive, which must have its size. A send may wait for its receive.
  /// These messages and the program's own MPI messages never meet.
  template <Input<use> Data>
  auto send(Data&& data, int to) const {
    return way_({Kind::send, detail::side(data), {}, to});
  }

  template <Output<use> Data>
  auto receive(Data&& data, int from) const {
    return way_({Kind::receive, {}, detail::side(data), from});
  }

  /// Makes one call of all that `describe(group)` calls on `group`. Those proceed together, so no order of its messages
  /// can deadlock, and none may use another's result. Its collectives must have the same order on all ranks.
  template <class Describe>
  requires requires { typename Way::Grouping; }
  auto grouped(Describe describe) const {
    auto task = way_.new_task();
    const Calls<typename Way::Grouping> group({*task});
    describe(group);
    return way_.drive(std::move(task));
  }

 protected:
  Way way_;  // NOLINT(readability-identifier-naming)
};

/// The call of a MulticastGroup.
template <class Way>
class MulticastCalls {
 public:
  explicit MulticastCalls(Way way) : way_(std::move(way)) {}

  /// Gives the root's data to the other members. `root` is a member's rank in the communicator.
  template <Output<Way::use> Data>
  auto multicast(Data&& data, int root) const {
    return way_({detail::Kind::multicast, {}, detail::side(data), root});
  }

 protected:
  Way way_;  // NOLINT(readability-identifier-naming)
};

}  // namespace topocoll
