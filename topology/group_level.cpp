#include "topology/group_level.hpp"

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/network.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {

GroupLevel::GroupLevel(std::string_view setting) {
  constexpr unsigned max_height = 16;
  const std::string word = lower_case(trim(setting));
  if (word.empty()) return;
  if (word == "none") {
    height_ = no_level;
  } else if (word == "leaf") {
    height_ = 0;
  } else if (const auto number = parse_number(word); number && *number <= max_height) {
    height_ = static_cast<int>(*number);
  } else {
    throw InputError(fmt::format(
        "the group level (TOPOCOLL_TOPOLOGY_GROUP) is {}, but must be leaf, none, or the number of levels above the "
        "leaf, up to {}",
        quote(setting), max_height));
  }
}

std::string GroupLevel::group_name(std::string_view parent, std::string_view leaf) const {
  if (is_none()) return std::string(whole_network);
  return height_ == 0 ? switch_name(parent, leaf) : std::string(parent);
}

std::string GroupLevel::switch_name(std::string_view parent, std::string_view leaf) const {
  return height_ > 0 || parent == whole_network ? std::string(leaf) : fmt::format("{}/{}", parent, leaf);
}

}  // namespace topocoll
