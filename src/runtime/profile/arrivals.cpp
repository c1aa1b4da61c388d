#include "runtime/profile/arrivals.hpp"

#include <algorithm>

namespace topocoll {

Arrivals::Arrivals(const Member& member, int ranks, unsigned turn)
    : members_(1), last_{member.arrival, member.job_rank}, shortest_(member.duration) {
  if (member.is_root) root_ = last_;
  const int stride = (ranks + most_witnesses - 1) / most_witnesses;
  if (member.rank % stride == static_cast<int>(turn % stride))
    witnesses_[member.rank / stride] = {member.arrival, member.duration};
}

void Arrivals::merge(const Arrivals& other) {
  members_ += other.members_;
  last_ = std::ranges::max(last_, other.last_, {}, &Arrival::time);
  root_ = std::ranges::max(root_, other.root_, {}, &Arrival::time);
  shortest_ = std::min(shortest_, other.shortest_);
  for (int slot = 0; slot < most_witnesses; ++slot)
    if (other.witnesses_[slot].arrival != never) witnesses_[slot] = other.witnesses_[slot];
}

// A member that left before the last one came has waited for the root at most. Nobody has waited longer than it took
// over the quickest member, which bounds the harm of clocks that disagree.
Arrivals::Verdict Arrivals::verdict() const {
  Verdict verdict{.latecomer = last_.job_rank};
  int witnesses = 0;
  double longest_wait = 0;
  for (const Witness& witness : witnesses_) {
    if (witness.arrival == never) continue;
    const bool met_the_last = last_.time <= witness.arrival + witness.duration || root_.time == never;
    const Arrival& awaited = met_the_last ? last_ : root_;
    const double wait = std::clamp(awaited.time - witness.arrival, 0.0, witness.duration - shortest_);
    if (wait > longest_wait) verdict.latecomer = awaited.job_rank;
    longest_wait = std::max(longest_wait, wait);
    verdict.waiting += wait;
    verdict.working += witness.duration - wait;
    ++witnesses;
  }
  verdict.waiting /= std::max(witnesses, 1);
  verdict.working /= std::max(witnesses, 1);
  return verdict;
}

}  // namespace topocoll
