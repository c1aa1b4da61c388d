#include "runtime/point_to_point/batch.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "runtime/background.hpp"
#include "runtime/calls/failure.hpp"

namespace topocoll {
namespace {

std::vector<int> sorted_once(std::vector<int> ranks) {
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

std::string describe_failure(const Transfer& transfer) {
  if (transfer.sends) return fmt::format("send to rank {}: {}", transfer.rank, describe_error(transfer.error));
  if (transfer.error != MPI_ERR_TRUNCATE && transfer.error != MPI_ERR_COUNT)
    return fmt::format("receive from rank {}: {}", transfer.rank, describe_error(transfer.error));
  return fmt::format("receive: the message from rank {} is {} than the {} bytes of its buffer", transfer.rank,
                     transfer.error == MPI_ERR_TRUNCATE ? "longer" : "shorter", transfer.bytes);
}

}  // namespace

void TransferBatch::start(Link& link, std::span<Transfer> transfers, Background* background) {
  link_ = &link;
  transfers_ = transfers;
  tested_ = 0;
  link.post(transfers);
  const bool has_nearby = std::ranges::any_of(transfers, [](const Transfer& one) { return one.neighbour >= 0; });
  owner_advances_ = has_nearby && !background;
  if (has_nearby && background) background->take_on(*this);
}

Progress TransferBatch::poll(bool may_wait) {
  bool moved = false;
  if (owner_advances_) {
    const Progress progress = advance();
    owner_advances_ = progress != Progress::done;
    moved = progress != Progress::none;
  }
  const bool are_nearby_done = !owner_advances_ && !is_under_way();
  for (; tested_ < transfers_.size() && Link::test_remote(transfers_[tested_], may_wait && are_nearby_done); ++tested_)
    moved = true;
  if (tested_ == transfers_.size() && are_nearby_done) return Progress::done;
  return moved ? Progress::some : Progress::none;
}

std::vector<int> TransferBatch::withdraw_receives() {
  std::vector<int> ranks;
  for (Transfer& transfer : transfers_)
    if (link_->withdraw(transfer)) ranks.push_back(transfer.rank);
  return sorted_once(std::move(ranks));
}

std::vector<int> TransferBatch::ranks() const {
  std::vector<int> ranks(transfers_.size());
  std::ranges::transform(transfers_, ranks.begin(), &Transfer::rank);
  return sorted_once(std::move(ranks));
}

void check_outcome(std::span<const Transfer> transfers) {
  for (const Transfer& transfer : transfers)
    if (transfer.error != MPI_SUCCESS) [[unlikely]]
      throw std::runtime_error(describe_failure(transfer));
}

}  // namespace topocoll
