#pragma once

#include <array>
#include <limits>

namespace topocoll {

/// When the members of a communicator came to one call. Its size is fixed, and parts of it merge in any order.
class Arrivals {
 public:
  struct Member {
    int rank;
    int job_rank;
    bool is_root;
    double arrival;  ///< in the job's time
    double duration;
  };

  /// Means over the members, and who made them wait.
  struct Verdict {
    double working = 0;
    double waiting = 0;
    int latecomer = 0;
  };

  Arrivals() = default;
  /// `turn` is the same on all members. It picks those whose times stand for all, and should vary from call to call.
  Arrivals(const Member& member, int ranks, unsigned turn);

  void merge(const Arrivals& other);
  int members() const { return members_; }
  Verdict verdict() const;

 private:
  static constexpr double never = -std::numeric_limits<double>::infinity();
  static constexpr int most_witnesses = 8;

  struct Arrival {
    double time = never;
    int job_rank = 0;
  };
  struct Witness {
    double arrival = never;
    double duration = 0;
  };

  int members_ = 0;
  Arrival last_;
  Arrival root_;
  double shortest_ = std::numeric_limits<double>::infinity();
  std::array<Witness, most_witnesses> witnesses_{};
};

}  // namespace topocoll
