#pragma once

#include <memory>

namespace topocoll {

namespace detail {
class Task;
struct EndTask {
  void operator()(Task* task) const noexcept;
};
using OwnedTask = std::unique_ptr<Task, EndTask>;
}  // namespace detail

/// A non-blocking call, whose data the program must leave alone until it is over. It advances whenever its rank waits,
/// in topocoll or in MPI.
///
/// The destructor and MPI_Finalize wait for an unfinished call. Once an exception is on its way or MPI is ending, a
/// message may never be sent, so they then give up a receive for which nothing has come in three seconds.
class [[nodiscard]] Pending {
 public:
  /// A call that is over.
  Pending() = default;
  explicit Pending(detail::OwnedTask task) : task_(std::move(task)) {}

  /// This and `test` throw std::runtime_error, once, if the call failed.
  void wait();
  /// Whether the call is over.
  bool test();

 protected:
  detail::OwnedTask task_;  // NOLINT(readability-identifier-naming)
};

/// A call that is checked and planned once, to be made many times on the same memory. Keeping one is no collective.
class [[nodiscard]] Persistent : private Pending {
 public:
  /// Holds no call.
  Persistent() = default;
  explicit Persistent(detail::OwnedTask task) : Pending(std::move(task)) {}

  /// As a blocking call. This and `start` throw std::logic_error until the last start has been waited for.
  void run();
  /// As a non-blocking call.
  void start();
  using Pending::test;
  using Pending::wait;
};

}  // namespace topocoll
