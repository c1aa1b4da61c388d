#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "topology/group_level.hpp"
#include "topology/network.hpp"

namespace topocoll {

/// The cables of an InfiniBand fabric. Nothing in it says which switches are leaves, spines or groups, so this infers
/// it.
class IbFabric {
 public:
  /// One end of a cable.
  struct Device {
    bool is_switch = false;
    std::uint64_t guid = 0;
    std::string_view description;  ///< free text, which must outlive the fabric
  };

  void add_cable(const Device& a, const Device& b);
  std::size_t cable_count() const { return cable_count_; }
  Network to_network(GroupLevel level) const;

 private:
  struct Switch {
    std::string_view description;
    std::set<std::uint64_t> neighbours;
    std::set<std::string_view> hosts;
  };

  void add_cable_end(const Device& near, const Device& far);
  std::map<std::uint64_t, std::string> switch_names() const;
  /// Each switch's distance from the nearest leaf, for those that reach one.
  std::map<std::uint64_t, int> heights() const;

  std::map<std::uint64_t, Switch> switches_;  ///< by GUID
  std::size_t cable_count_ = 0;
};

}  // namespace topocoll
