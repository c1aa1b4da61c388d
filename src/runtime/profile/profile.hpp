#pragma once

#include <map>
#include <string>
#include <tuple>

#include "algorithms/collective.hpp"
#include "runtime/profile/arrivals.hpp"
#include "runtime/profile/link_bytes.hpp"

namespace topocoll {

/// What sets calls apart in the report, besides their communicator.
struct CallKind {
  Collective collective{};
  bool blocking = true;
  int size_class = 0;  ///< the bit width of the size
  std::string algorithm{};
  std::string parameters{};
  std::string chosen_by{};  ///< "model", "forced" or a rule's place; empty if the call never reached the selector
  std::string note{};
  std::string backend{};  ///< empty for a call on host memory

  static auto fields(auto& self) {
    return std::tie(self.collective, self.blocking, self.size_class, self.algorithm, self.parameters, self.chosen_by,
                    self.note, self.backend);
  }
  bool operator<(const CallKind& other) const { return fields(*this) < fields(other); }
};

/// Communicators with the same name and size count as one.
struct CommunicatorClass {
  std::string name;
  int ranks = 0;

  static auto fields(auto& self) { return std::tie(self.name, self.ranks); }
  bool operator<(const CommunicatorClass& other) const { return fields(*this) < fields(other); }
};

/// What the model made of one call of a kind: the time of the choice, and the best other algorithm.
struct Forecast {
  double seconds = 0;
  std::string rival;
  double rival_seconds = 0;

  static auto fields(auto& self) { return std::tie(self.seconds, self.rival, self.rival_seconds); }
};

/// The calls of some ranks, or merged, of all. Sums over the ranks give each call once, and its members' mean time.
struct Profile {
  /// A call that stands for `weight` calls.
  struct Sample {
    double weight = 0;
    Arrivals arrivals;
  };

  struct Row {
    std::uint64_t count = 0;
    double seconds = 0;
    LinkBytes sent;
    Forecast forecast;
    double judged_calls = 0;  ///< that the complete samples stand for
    double working_seconds = 0;
    std::map<std::uint64_t, Sample> samples;  ///< that still lack members

    /// What remains of the time after the work. A rare long wait is seldom sampled, but shows all the same.
    double waiting_seconds() const;

    static auto fields(auto& self) {
      return std::tie(self.count, self.seconds, self.sent, self.forecast, self.judged_calls, self.working_seconds,
                      self.samples);
    }
  };

  struct Class {
    int lists = 0;  ///< of members
    int nodes = 0;  ///< the most of any, as are the groups
    int groups = 0;
    std::map<CallKind, Row> rows;

    static auto fields(auto& self) { return std::tie(self.lists, self.nodes, self.groups, self.rows); }
  };

  std::map<CommunicatorClass, Class> communicators;
  std::map<int, double> wait_caused_by_rank;         ///< summed over those who waited
  std::map<std::string, int> without_shared_memory;  ///< ranks, by reason

  /// Also judges the samples that are now complete.
  void merge(const Profile& other);
  /// Beyond so many rows, adds the quickest up to two for each collective: the host MPI's and ours.
  void keep_rows(std::size_t most, int job_size);

  static auto fields(auto& self) {
    return std::tie(self.communicators, self.wait_caused_by_rank, self.without_shared_memory);
  }
};

/// The name of the communicators, and of the algorithms, that there was no room to tell apart.
constexpr std::string_view name_of_the_rest = "(others)";

}  // namespace topocoll
