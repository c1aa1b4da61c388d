#pragma once

#include <span>

#include "runtime/errand.hpp"
#include "runtime/point_to_point/link.hpp"

namespace topocoll {

class Background;

/// Transfers that start together and proceed together, so that no order among them can deadlock.
class TransferBatch final : public Errand {
 public:
  /// Without a `background`, transfers in shared memory advance only in `poll`.
  void start(Link& link, std::span<Transfer> transfers, Background* background);

  /// For the owner. `may_wait` says that it has nothing else to do.
  Progress poll(bool may_wait);
  Progress advance() noexcept override { return link_->advance_nearby(transfers_); }

  /// Ends the receives whose messages have not begun to arrive, and gives their ranks.
  std::vector<int> withdraw_receives();
  std::vector<int> ranks() const;

  /// Once it is done. Throws std::runtime_error if a transfer failed.
  void check_outcome() const;

 private:
  Link* link_ = nullptr;
  std::span<Transfer> transfers_;
  bool owner_advances_ = false;
  std::size_t tested_ = 0;
};

}  // namespace topocoll
