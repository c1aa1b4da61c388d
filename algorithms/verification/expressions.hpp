#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "algorithms/schedule/schedule.hpp"

namespace topocoll {

/// Trees of reductions over the ranks' inputs. Equal trees have equal numbers, and number r is rank r's input.
class Expressions {
 public:
  explicit Expressions(int ranks);

  int combine(int left, int right);

  /// The operands, if they are consecutive ranks in rising order; otherwise empty.
  Run ordered_ranks(int expression) const { return nodes_[expression].ordered; }
  /// The operands from left to right. Gives up after one more than there are ranks, as some must then repeat.
  std::vector<int> operands(int expression) const;
  /// Equal for equal trees, also between tables.
  std::uint64_t fingerprint(int expression) const { return nodes_[expression].fingerprint; }

 private:
  struct Node {
    int left;
    int right;
    Run ordered;
    std::uint64_t fingerprint;
  };

  int ranks_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, int> by_operands_;
};

}  // namespace topocoll
