#pragma once

#include <span>

#include "runtime/errand.hpp"
#include "runtime/point_to_point/link.hpp"

namespace topocoll {

class Background;

/// Once they are done. Throws std::runtime_error if one failed.
void check_outcome(std::span<const Transfer> transfers);

/// Transfers that start together and proceed together, so that no order among them can deadlock.
class TransferBatch final : public Errand {
 public:
  /// Without a `background`, transfers in shared memory advance only in `poll`.
  void start(Link& link, std::span<Transfer> transfers, Background* background);

  /// For the owner. `may_wait` lets it block in the host MPI, once all that is left goes that way.
  Progress poll(bool may_wait);
  Progress advance() noexcept override {
    return poll_while_moving([&] { return link_->advance_nearby(transfers_); });
  }

  /// Ends the receives whose messages have not begun to arrive, and gives their ranks.
  std::vector<int> withdraw_receives();
  std::vector<int> ranks() const;

 private:
  Link* link_ = nullptr;
  std::span<Transfer> transfers_;
  bool owner_advances_ = false;
  std::size_t tested_ = 0;
};

}  // namespace topocoll
