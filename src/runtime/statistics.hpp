#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "selection/selector.hpp"
#include "transport/optional_mutex.hpp"

namespace topocoll {

class CommunicatorState;
struct Plan;

/// Summed over the ranks, these give the number of calls and the mean time that a member spent in them.
struct Tally {
  std::uint64_t count = 0;
  double seconds = 0;
};

/// What became of one call.
struct Ruling {
  Collective collective;
  bool blocking;
  const Plan* plan = nullptr;  ///< null if the call never reached the selector
  std::string_view reason{};   ///< why it did not
};

/// Counts and times this rank's calls, for the report.
class Statistics {
 public:
  template <class Text>
  struct Kind {
    Collective collective;
    bool blocking;
    int ranks;
    int size_class;  ///< the bit width of the size
    Text algorithm;
    Text parameters;
    Text note;

    std::tuple<Collective, bool, int, int, std::string_view, std::string_view, std::string_view> tied() const {
      return {collective, blocking, ranks, size_class, algorithm, parameters, note};
    }
  };
  struct ByFields {
    using is_transparent = void;
    bool operator()(const auto& a, const auto& b) const { return a.tied() < b.tied(); }
  };
  using Table = std::map<Kind<std::string>, Tally, ByFields>;

  explicit Statistics(bool threaded) : mutex_(threaded) {}

  void record(const CommunicatorState& communicator, const Ruling& ruling, double seconds);
  const Table& table() const { return table_; }
  bool has_matched(const Rule& rule) const { return matched_rules_.contains(&rule); }

 private:
  Tally& tally_for(const CommunicatorState& communicator, const Ruling& ruling);

  OptionalMutex<> mutex_;
  Table table_;
  std::set<const Rule*> matched_rules_;
};

}  // namespace topocoll
