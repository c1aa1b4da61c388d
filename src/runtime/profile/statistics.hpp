#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "runtime/profile/profile.hpp"
#include "runtime/profile/seen_call.hpp"
#include "runtime/profile/tally.hpp"

namespace topocoll {

class Job;

/// Counts and times this rank's calls, for the report.
class Statistics {
 public:
  explicit Statistics(const Job& job) : job_(job) {}

  void add(const SeenCall& call);

  Profile profile(const Timeline& timeline) const;
  /// In all calls.
  Ticks ticks() const { return ticks_; }
  bool has_matched(const Rule& rule) const { return matched_rules_.contains(&rule); }

 private:
  struct Book {
    const SeenCommunicator* communicator = nullptr;
    std::vector<std::unique_ptr<Tally>> by_kind;
  };

  int kind_of_planned(const SeenCall& call);
  int kind_on_device(const SeenCall& call);
  int kind_of_unplanned(const SeenCall& call);
  int number_of(const CallKind& kind);
  Tally& open_tally(const SeenCall& call, int kind);
  Profile::Row row_of(const Tally& tally, const CallKind& kind, const SeenCommunicator& communicator,
                      const Timeline& timeline) const;
  void describe_as_first_member(const Book& book, Profile::Class& entry) const;

  const Job& job_;
  Ticks ticks_ = 0;
  std::vector<Book> books_;  ///< by the communicator's number
  std::vector<const CallKind*> kinds_;
  std::map<CallKind, int> number_of_kind_;
  std::map<std::pair<int, const char*>, int> unplanned_kinds_;  ///< by a code for the call, and the reason's address
  std::set<const Rule*> matched_rules_;
};

}  // namespace topocoll
