#pragma once

#include "transport/exchange.hpp"
#include "transport/simulation.hpp"

namespace topocoll {

/// A communicator of our own.
class PrivateComm {
 public:
  static PrivateComm duplicate(MPI_Comm parent) {
    return PrivateComm([&](MPI_Comm* made) { return host().Comm_dup(parent, made); });
  }
  static PrivateComm split(MPI_Comm parent, int colour) {
    return PrivateComm([&](MPI_Comm* made) { return host().Comm_split(parent, colour, 0, made); });
  }
  /// The ranks that can share memory with the caller.
  static PrivateComm node_of(MPI_Comm parent) {
    if (simulated) return duplicate(MPI_COMM_SELF);
    return PrivateComm(
        [&](MPI_Comm* made) { return host().Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, made); });
  }

  PrivateComm(const PrivateComm&) = delete;
  PrivateComm& operator=(const PrivateComm&) = delete;
  ~PrivateComm() { host().Comm_free(&comm_); }

  operator MPI_Comm() const { return comm_; }

 private:
  template <class Make>
  explicit PrivateComm(Make make) {
    check(make(&comm_));
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace topocoll
