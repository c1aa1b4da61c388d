#include "runtime/statistics.hpp"

#include <bit>

#include "runtime/communicator_state.hpp"

namespace topocoll {

void Statistics::record(const CommunicatorState& communicator, const Ruling& ruling, double seconds) {
  const Choice* const choice = ruling.choice;
  const std::string parameters = choice ? to_string(choice->parameters) : "";
  const Kind<std::string_view> kind{ruling.collective,
                                    ruling.blocking,
                                    communicator.size(),
                                    static_cast<int>(std::bit_width(ruling.bytes)),
                                    choice && choice->algorithm ? choice->algorithm->name : "native",
                                    parameters,
                                    choice ? choice->note : ruling.reason};
  const std::scoped_lock lock(mutex_);
  if (choice && choice->rule) matched_rules_.insert(choice->rule);
  auto entry = table_.find(kind);
  if (entry == table_.end())
    entry = table_
                .try_emplace({kind.collective, kind.blocking, kind.ranks, kind.size_class, std::string(kind.algorithm),
                              parameters, std::string(kind.note)})
                .first;
  entry->second.count += communicator.rank() == 0 ? 1 : 0;
  entry->second.seconds += seconds / communicator.size();
}

}  // namespace topocoll
