#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include <mpi.h>

namespace topocoll {

/// The transport between hosts: one call's messages under way on the job's private communicator.
/// The caller names each message with a ticket. Failures to start one throw MpiError.
class Messages {
 public:
  /// MPI counts bytes in an int.
  static constexpr std::size_t largest = std::size_t{1} << 30;

  explicit Messages(MPI_Comm comm) : comm_(comm) {}

  void send(const std::byte* data, std::size_t bytes, int to, int tag, int ticket);
  void receive(std::byte* data, std::size_t bytes, int from, int tag, int ticket);

  /// The tickets of the messages that have finished since the last call. The first failure among them is kept in
  /// `error`. `within_progress` says that the host MPI's progress engine is the caller. In a simulation, where
  /// polling is slow and distorts the times, this waits for one.
  std::span<const int> collect(bool within_progress, int& error);

  std::span<const int> under_way() const { return tickets_; }

 private:
  MPI_Request* new_request(int ticket);
  int test_some(int& error);
  int test_each(int& error);
  int wait_for_one(int& error);

  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
  std::vector<int> tickets_;
  std::vector<int> finished_;
  std::vector<MPI_Status> statuses_;
  std::unordered_map<int, int> sent_to_, received_from_;  // in a simulation
};

}  // namespace topocoll
