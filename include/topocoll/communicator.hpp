#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include <mpi.h>

#include "topocoll/calls.hpp"
#include "topocoll/topology.hpp"
#include "topocoll/ways.hpp"

namespace topocoll {

/// The ranks of an MPI intracommunicator. It has the blocking Calls, and gives their other Forms. Copies refer to the
/// same communicator.
///
/// An MPI error in a collective goes to the communicator's error handler and, if that returns, throws
/// std::runtime_error. A call after MPI_Comm_free or MPI_Finalize throws std::logic_error; destruction is always safe.
class Communicator : public Forms<Calls> {
 public:
  /// `comm` stays the caller's. All its ranks must make its first Communicator together.
  ///
  /// Without the interposer, a program's first must be MPI_COMM_WORLD's. That starts the runtime, and throws
  /// std::runtime_error on all ranks if the settings are wrong.
  explicit Communicator(MPI_Comm comm);

  MPI_Comm handle() const;
  int rank() const { return rank_; }
  int size() const { return size_; }
  Topology topology() const;

  /// The ranks with the same `colour`, which is not negative, in the order of `key` and then of rank. This and the next
  /// three are collective, and what they make is freed along with its last copy and its last call.
  Communicator split(int colour, int key = 0) const;
  /// The ranks that share, say, a node.
  Communicator split(Locality level) const;
  /// The first rank of every node, say; the second of every node; and so on.
  Communicator split_across(Locality level) const;
  /// The same ranks, with an order of calls and messages of their own.
  Communicator duplicate() const { return split(0); }

  using Forms::allgather;
  using Forms::allreduce;
  using Forms::scan;

  template <SingleValue T, OperatorFor<T, Use::now> Op>
  [[nodiscard]] T allreduce(const T& value, Op op) const {
    T result = value;
    allreduce(value, result, op);
    return result;
  }

  template <SingleValue T, OperatorFor<T, Use::now> Op>
  [[nodiscard]] T scan(const T& value, Op op) const {
    T result = value;
    scan(value, result, op);
    return result;
  }

  template <SingleValue T>
  [[nodiscard]] std::vector<T> allgather(const T& value) const {
    if constexpr (std::same_as<T, bool>) {  // whose vector is not contiguous
      const std::vector<char> flags = allgather(static_cast<char>(value));
      return std::vector<bool>(flags.begin(), flags.end());
    } else {
      std::vector<T> all(size_, value);
      allgather(in_place, all);
      return all;
    }
  }

 private:
  friend class MulticastGroup;
  explicit Communicator(std::shared_ptr<detail::Core> core);

  int rank_;
  int size_;
};

/// Some ranks of a communicator, among which data is multicast. The others take no part, not even in making it. Its
/// calls have an order of their own, apart from the communicator's and from other groups'.
class MulticastGroup : public Forms<MulticastCalls> {
 public:
  /// Collective over the `members`, who list the same ranks in any order. Ranks that are in several groups must make
  /// them in the same order.
  MulticastGroup(const Communicator& communicator, Integers members);
  MulticastGroup(const Communicator& communicator, std::initializer_list<int> members)
      : MulticastGroup(communicator, Integers(members)) {}

  /// Ascending.
  std::span<const int> members() const;
};

}  // namespace topocoll
