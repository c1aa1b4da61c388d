#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "api/registry.hpp"
#include "runtime/point_to_point/batch.hpp"
#include "runtime/wait.hpp"
#include "topology/place.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
class CommunicatorState;
class ContextNumbers;
class Job;
}  // namespace topocoll

namespace topocoll::detail {

class Repeats;

/// What stands behind a Communicator or a MulticastGroup, its copies, and its calls under way.
class Core final : public EndsWithMpi {
 public:
  /// Collective. If the communicator `is_ours`, it is freed with this.
  Core(MPI_Comm comm, bool is_ours);
  /// Collective over the members, which are ascending ranks of the parent and include this one.
  Core(std::shared_ptr<Core> parent, std::vector<int> members);
  ~Core();

  /// Throws std::logic_error once the MPI communicator is gone.
  void require_open() const {
    if (!is_open()) [[unlikely]]
      refuse_as_closed();
  }
  bool is_open() const { return !has_ended() && !(parent_ ? parent_.get() : this)->is_freed_; }
  void note_freed() { is_freed_ = true; }

  /// A group has its parent's.
  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Null where topocoll is disabled, and for a group whose parent is left to the host MPI.
  CommunicatorState* state() const { return state_.get(); }
  Repeats& repeats() { return *repeats_; }
  Link& link() { return *link_; }
  /// Null if the host MPI alone carries the calls.
  Background* background() const;
  std::vector<Place> places() const;

  /// Null and empty unless this is a group.
  Core* parent() const { return parent_.get(); }
  std::span<const int> members() const { return members_; }

  /// Blocks until the transfers are done, and throws std::runtime_error if one failed.
  void transfer(std::span<Transfer> transfers) { transfer(*link_, transfers); }
  /// Whether a wait for the host MPI alone is best left to it. It neither yields the core nor has our watchdog.
  bool may_wait_in_host() const { return simulated || (!wait_policy_.crowded && wait_policy_.watchdog_seconds == 0); }
  /// Whether our collectives send messages through the host MPI.
  bool needs_host_messages() const;
  /// Lets the host MPI advance, without waiting.
  void nudge_host() const;
  const WaitPolicy& wait_policy() const { return wait_policy_; }
  void complain(double seconds, const std::string& awaited) const;

 private:
  struct OwnCarrier;

  void let_go() noexcept override;
  [[noreturn]] void refuse_as_closed() const;
  void choose_carrier();
  Link::Carrier carrier(bool may_share_memory) const;
  ContextNumbers& context_numbers() const;
  void transfer(Link& link, std::span<Transfer> transfers) const;
  /// For a new group: each member's two contexts. Empty if their lists of members differ.
  std::vector<std::array<int, 2>> introduce(std::array<int, 2> contexts);

  std::shared_ptr<Core> parent_;
  std::vector<int> members_;
  MPI_Comm handle_;
  bool is_ours_ = false;
  std::atomic<bool> is_freed_ = false;
  int rank_;
  int size_;
  std::shared_ptr<CommunicatorState> state_;
  std::unique_ptr<Repeats> repeats_;
  /// Messages travel on the job's private communicator, or else on a duplicate of this one.
  Job* job_ = nullptr;
  std::shared_ptr<OwnCarrier> own_carrier_;
  std::vector<int> addresses_;
  WaitPolicy wait_policy_{};
  std::optional<Link> link_;
  std::optional<Link> introductions_;  ///< for making groups
};

}  // namespace topocoll::detail
