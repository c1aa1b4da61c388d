#pragma once

#include <vector>

#include "algorithms/compose/nesting.hpp"

namespace topocoll {

/// Who carries what in an aggregated alltoall. The positions form teams, and each team is cut into drops. All blocks
/// from one team to one drop travel as one message, from a carrier in the team to a receiver in the drop. Each member
/// carries and receives for a run of positions, so that in rank order its blocks lie together.
class FreightPlan {
 public:
  /// Team t is the positions from starts[t] up to starts[t + 1]. It has `shares` drops, or one for each member.
  FreightPlan(std::vector<int> team_starts, int shares) : team_starts_(std::move(team_starts)) {
    for (int t = 0; t < teams(); ++t) {
      const int count = std::min(shares, size_of(team(t)));
      for (int share = 0; share < count; ++share)
        drop_starts_.push_back(team(t).first + share_of(size_of(team(t)), share, count).first);
    }
    drop_starts_.push_back(team_starts_.back());
  }

  int teams() const { return static_cast<int>(team_starts_.size()) - 1; }
  int drops() const { return static_cast<int>(drop_starts_.size()) - 1; }
  Run team(int index) const { return {team_starts_[index], team_starts_[index + 1]}; }
  Run drop(int index) const { return {drop_starts_[index], drop_starts_[index + 1]}; }
  int team_at(int position) const { return index_at(team_starts_, position); }
  int drop_at(int position) const { return index_at(drop_starts_, position); }

  Run drops_carried_by(int position) const { return share_in(team(team_at(position)), position, drops()); }
  Run teams_received_by(int position) const { return share_in(drop(drop_at(position)), position, teams()); }
  /// The same two, as the positions in those drops and teams.
  Run carried_by(int position) const { return positions(drop_starts_, drops_carried_by(position)); }
  Run received_by(int position) const { return positions(team_starts_, teams_received_by(position)); }

  int carrier(int from_team, int to_drop) const { return holder(team(from_team), to_drop, drops()); }
  int receiver(int from_team, int to_drop) const { return holder(drop(to_drop), from_team, teams()); }

 private:
  static Run share_of(long items, int share, int shares) {
    return {static_cast<int>(items * share / shares), static_cast<int>(items * (share + 1) / shares)};
  }
  static Run share_in(Run members, int position, int items) {
    return share_of(items, position - members.first, size_of(members));
  }
  static int holder(Run members, long item, int items) {
    return members.first + static_cast<int>(((item + 1) * size_of(members) - 1) / items);
  }
  static int index_at(const std::vector<int>& starts, int position) {
    return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), position) - starts.begin()) - 1;
  }
  static Run positions(const std::vector<int>& starts, Run run) { return {starts[run.first], starts[run.end]}; }

  std::vector<int> team_starts_;
  std::vector<int> drop_starts_;
};

}  // namespace topocoll
