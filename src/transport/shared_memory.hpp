#pragma once

#include <memory>
#include <optional>
#include <string>

#include <mpi.h>

#include "transport/optional_mutex.hpp"
#include "transport/shm/inbox.hpp"
#include "transport/shm/outbox.hpp"

namespace topocoll {

/// The transport between the ranks of one host. Its size depends on their number alone, not on the communicators.
class SharedMemory {
 public:
  struct Options {
    std::size_t l2_bytes;
    bool threaded;
  };

  /// Collective over `neighbours`, which stand in the order of the job. If one of them cannot share memory, all get
  /// null, and `why_not` says why.
  static std::unique_ptr<SharedMemory> connect(MPI_Comm neighbours, int job_rank, Options options,
                                               std::string& why_not);

  SharedMemory(Mapping mapping, const shm::Segment& segment, int rank, std::vector<int> job_ranks, bool threaded);

  /// The address of a rank of the job, if it is on this host.
  std::optional<int> address_of(int job_rank) const;

  Progress send(const shm::Outgoing& message, shm::Cursor& cursor, shm::Load load) {
    const std::scoped_lock lock(mutex_);
    return outbox_.send(message, cursor, load);
  }

  Progress receive(const shm::Incoming& message, shm::Cursor& cursor, shm::Load load) {
    const std::scoped_lock lock(mutex_);
    return inbox_.receive(message, cursor, load);
  }

  void prepare_next_call() {
    const std::scoped_lock lock(mutex_);
    outbox_.prepare_next_slots();
  }

 private:
  OptionalMutex<> mutex_;
  Mapping mapping_;
  shm::Segment segment_;
  std::vector<int> job_ranks_;
  shm::PeerMemory memory_;
  shm::Outbox outbox_;
  shm::Inbox inbox_;
};

}  // namespace topocoll
