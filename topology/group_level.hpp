#pragma once

#include <string>
#include <string_view>

namespace topocoll {

/// Which level of the network is the group.
class GroupLevel {
 public:
  /// Takes "leaf", a number of levels above the leaf, or "none" for a network without groups. Empty means 1.
  explicit GroupLevel(std::string_view setting = {});

  bool is_none() const { return height_ == no_level; }
  /// Levels above the leaf. A branch that ends sooner has its top as the group.
  int height() const { return height_; }

  /// For a source that has just two levels: the group of the switch `leaf`, which hangs below `parent`.
  std::string group_name(std::string_view parent, std::string_view leaf) const;
  /// Such a source's switch names may repeat under different parents, so they get longer when parents are dropped.
  std::string switch_name(std::string_view parent, std::string_view leaf) const;

 private:
  static constexpr int no_level = -1;
  int height_ = 1;
};

}  // namespace topocoll
