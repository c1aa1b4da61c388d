#include "selection/choice_cache.hpp"

#include <algorithm>
#include <bit>

namespace topocoll {

namespace {

constexpr std::size_t longest_loose_broadcast = 1024;

std::size_t to_four_bits(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 1);
  return (bytes + step - 1) & ~(step - 1);
}

}  // namespace

std::size_t top_of_size_class(const Call& call) {
  const bool is_loose = call.collective == Collective::bcast && call.bytes > 0;
  return std::max(to_four_bits(call.bytes), is_loose ? longest_loose_broadcast : 0);
}

const Choice& ChoiceCache::choice_for(const Call& call) {
  Key key{call, deciding_rule(policy_, placement_, call)};
  key.call.bytes = top_of_size_class(call);
  key.call.largest_block = to_four_bits(call.largest_block);
  if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
  if (choices_.size() == capacity) choices_.clear();
  return choices_.emplace(key, choose(policy_, placement_, key.call, key.rule)).first->second;
}

}  // namespace topocoll
