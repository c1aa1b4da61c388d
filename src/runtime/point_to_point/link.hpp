#pragma once

#include <atomic>
#include <span>
#include <vector>

#include <mpi.h>

#include "transport/shared_memory.hpp"

namespace topocoll {

/// One message that this rank sends or receives.
struct Transfer {
  bool sends;
  int rank;
  std::byte* data;
  std::size_t bytes;  ///< at most Messages::largest

  bool is_done = false;
  int error = MPI_SUCCESS;  ///< MPI_ERR_TRUNCATE if more bytes came, and MPI_ERR_COUNT if fewer
  int neighbour = -1;       ///< the peer's address in shared memory, if the message goes that way
  shm::Cursor cursor{};
  Transfer* earlier = nullptr;  ///< in the queue for the same neighbour and direction
  Transfer* later = nullptr;
  MPI_Request request = MPI_REQUEST_NULL;
};

/// Carries messages among a list of ranks, apart from all others. Between two ranks, the n-th send meets the n-th
/// receive. Any thread may use it.
class Link {
 public:
  struct Carrier {
    MPI_Comm comm;                ///< private, and returning its errors
    SharedMemory* shared_memory;  ///< null unless messages there advance while a rank is in the host MPI
    bool threaded;
  };

  /// `addresses` are the members' ranks in the carrier, and must outlive this. Each member has a context for the link.
  Link(Carrier carrier, std::span<const int> addresses, int rank, const std::vector<int>& contexts);

  int own_context() const { return own_context_; }
  /// The address in shared memory of a rank whose messages go that way, or -1.
  int neighbour_at(int rank) const;
  bool has_withdrawn() const { return has_withdrawn_; }

  /// The transfers must stay in place until they are done. Throws std::logic_error once a receive was withdrawn.
  void post(std::span<Transfer> transfers);
  /// The same for one that goes through the host MPI, and blocks there.
  void finish_remote(Transfer& transfer);
  /// Moves those that go through shared memory.
  Progress advance_nearby(std::span<Transfer> transfers);
  /// Whether one that goes through the host MPI is done.
  static bool test_remote(Transfer& transfer, bool waits);
  /// Ends a receive whose message has not begun to arrive, and says whether it did.
  bool withdraw(Transfer& transfer);

 private:
  /// The newest transfers in the queues for one neighbour.
  struct Queues {
    Transfer* receive = nullptr;
    Transfer* send = nullptr;
  };

  void require_order() const;
  Transfer*& newest_beside(const Transfer& transfer);
  void join_queue(Transfer& transfer);
  void leave_queue(Transfer& transfer);
  void post_remote(Transfer& transfer);
  int tag_for(const Transfer& transfer);
  Progress sweep(std::span<Transfer> transfers, shm::Load load);
  Progress attempt(Transfer& transfer, bool two_way, shm::Load load);

  Carrier carrier_;
  std::span<const int> addresses_;
  int rank_;
  int own_context_;
  Contexts contexts_;
  OptionalMutex<> mutex_;
  std::atomic<bool> has_withdrawn_ = false;
  std::vector<Queues> queues_;
  std::vector<int> simulated_counts_;
};

}  // namespace topocoll
