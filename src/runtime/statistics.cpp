#include "runtime/statistics.hpp"

#include <bit>

#include "runtime/communicator_state.hpp"

namespace topocoll {

void Statistics::record(const CommunicatorState& communicator, const Ruling& ruling, double seconds) {
  const std::scoped_lock lock(mutex_);
  Tally* unplanned = nullptr;
  Tally*& tally = ruling.plan ? ruling.plan->tallies[ruling.blocking ? 0 : 1] : unplanned;
  if (!tally) tally = &tally_for(communicator, ruling);
  tally->count += communicator.rank() == 0 ? 1 : 0;
  tally->seconds += seconds / communicator.size();
}

Tally& Statistics::tally_for(const CommunicatorState& communicator, const Ruling& ruling) {
  const Choice* const choice = ruling.plan ? &ruling.plan->choice : nullptr;
  const std::string parameters = choice ? to_string(choice->parameters) : "";
  const Kind<std::string_view> kind{ruling.collective,
                                    ruling.blocking,
                                    communicator.size(),
                                    static_cast<int>(std::bit_width(ruling.plan ? ruling.plan->key.call.bytes : 0)),
                                    choice && choice->algorithm ? choice->algorithm->name : "native",
                                    parameters,
                                    choice ? choice->note : ruling.reason};
  if (choice && choice->rule) matched_rules_.insert(choice->rule);
  auto entry = table_.find(kind);
  if (entry == table_.end())
    entry = table_
                .try_emplace({kind.collective, kind.blocking, kind.ranks, kind.size_class, std::string(kind.algorithm),
                              parameters, std::string(kind.note)})
                .first;
  return entry->second;
}

}  // namespace topocoll
