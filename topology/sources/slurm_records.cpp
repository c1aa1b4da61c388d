#include "topology/sources/slurm_records.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace topocoll {

int SlurmRecords::define(std::string_view name, std::string_view hosts, bool is_block, const Where& where) {
  const std::string_view what = is_block ? "block" : "switch";
  if (name.empty()) where.fail(fmt::format("the {} has no name", what));
  if (!is_host_name(name)) where.fail(fmt::format("{} is not a valid name for a {}", quote(name), what));
  if (definitions_.size() == max_names_in_file) where.fail(fmt::format("has more than {} records", max_names_in_file));
  if (!definitions_.empty() && is_block != has_blocks_) where.fail("mixes switches and blocks");
  has_blocks_ = is_block;

  const auto [entry, is_new] = index_of_name_.try_emplace(std::string(name), tree_.size());
  if (!is_new) {
    const Where& first = definitions_[entry->second].where;
    where.fail(fmt::format("the {} {} is a duplicate of {}:{}", what, quote(name), first.file, first.line));
  }
  definitions_.push_back({where, {}});
  const int index = tree_.add(std::string(name));
  tree_[index].hosts = hostlists_.expand(hosts, where);
  return index;
}

void SlurmRecords::add_switch(std::string_view name, std::string_view hosts, std::string_view children,
                              const Where& where) {
  if (!hosts.empty() && !children.empty())
    where.fail(fmt::format("the switch {} has both nodes and switches below it", quote(name)));
  const int index = define(name, hosts, false, where);
  definitions_[index].children = hostlists_.expand(children, where);
}

void SlurmRecords::add_block(std::string_view name, std::string_view hosts, const Where& where) {
  define(name, hosts, true, where);
}

void SlurmRecords::add_block_size(std::string_view size, const Where& where) {
  constexpr std::size_t max_sizes = 32;
  const auto number = parse_number(trim(size));
  if (!number || *number == 0) where.fail(fmt::format("the block size {} is not a positive number", quote(size)));
  if (std::ranges::find(block_sizes_, *number) != block_sizes_.end()) return;
  if (block_sizes_.size() == max_sizes) where.fail(fmt::format("has more than {} block sizes", max_sizes));
  if (!block_sizes_.empty() && *number % block_sizes_.back() != 0)
    where.fail(fmt::format("the block size {} is not a multiple of {}, the one before", *number, block_sizes_.back()));
  block_sizes_.push_back(*number);
}

void SlurmRecords::connect_children() {
  for (int parent = 0; parent < tree_.size(); ++parent) {
    for (const std::string& name : definitions_[parent].children) {
      const auto child = index_of_name_.find(name);
      if (child == index_of_name_.end())
        definitions_[parent].where.fail(fmt::format("the switch {} has the child {}, which is not defined",
                                                    quote(tree_[parent].name), quote(name)));
      tree_[child->second].parents.push_back(parent);
    }
  }
}

void SlurmRecords::refuse_cycles() {
  constexpr std::size_t most_shown = 8;
  const std::vector<int> cycle = tree_.find_cycle();
  if (cycle.empty()) return;
  std::string path;
  for (std::size_t step = 0; step < std::min(cycle.size(), most_shown); ++step)
    path += fmt::format("{} is below ", tree_[cycle[step]].name);
  path += cycle.size() > most_shown ? "..." : tree_[cycle.front()].name;
  definitions_[cycle.front()].where.fail(fmt::format("the switches form a cycle: {}", path));
}

void SlurmRecords::aggregate_blocks() {
  const int blocks = tree_.size();
  int level_start = 0;
  std::uint64_t blocks_per_child = 1;
  for (std::size_t level = 1; level < block_sizes_.size() && tree_.size() - level_start > 1; ++level) {
    const int level_end = tree_.size();
    const std::uint64_t span = block_sizes_[level] / block_sizes_[0];
    for (int child = level_start; child < level_end; ++child) {
      const std::uint64_t first = (child - level_start) * blocks_per_child;
      if (first % span == 0) {
        const auto last = static_cast<int>(first + std::min<std::uint64_t>(span, blocks - first) - 1);
        tree_.add(fmt::format("{}..{}", tree_[static_cast<int>(first)].name, tree_[last].name));
      }
      tree_[child].parents.push_back(tree_.size() - 1);
    }
    level_start = level_end;
    blocks_per_child = span;
  }
}

Network SlurmRecords::to_network(GroupLevel level) && {
  connect_children();
  refuse_cycles();
  if (has_blocks_) aggregate_blocks();
  return tree_.to_network(level);
}

}  // namespace topocoll
