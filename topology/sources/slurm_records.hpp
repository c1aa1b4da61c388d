#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "topology/sources/hostlist.hpp"
#include "topology/sources/switch_tree.hpp"

namespace topocoll {

/// Slurm's switches or blocks, whichever syntax they came in. The file names in each `Where` must outlive this.
class SlurmRecords {
 public:
  /// `hosts` and `children` are hostlists, and a switch has one of them. A child may be defined later.
  void add_switch(std::string_view name, std::string_view hosts, std::string_view children, const Where& where);
  void add_block(std::string_view name, std::string_view hosts, const Where& where);
  void add_block_size(std::string_view size, const Where& where);

  /// A block is a switch, and each block size after the first is a level above.
  Network to_network(GroupLevel level) &&;

 private:
  struct Definition {
    Where where;
    std::vector<std::string> children;
  };

  int define(std::string_view name, std::string_view hosts, bool is_block, const Where& where);
  void connect_children();
  void refuse_cycles();
  void aggregate_blocks();

  SwitchTree tree_;
  std::vector<Definition> definitions_;
  std::unordered_map<std::string, int> index_of_name_;
  std::vector<std::uint64_t> block_sizes_;
  bool has_blocks_ = false;
  HostlistExpander hostlists_;
};

}  // namespace topocoll
