#pragma once

#include <cstddef>
#include <unordered_map>

#include "selection/selector.hpp"

namespace topocoll {

/// Rounds the size up to four significant bits. Broadcasts of up to 1 KiB form one class: programs receive short
/// strings into longer buffers, which MPI forbids but the host MPIs bear, and then all ranks must still choose alike.
std::size_t top_of_size_class(const Call& call);

/// The choices on one placement. Sizes fall into eight classes between one power of two and the next, and all sizes of
/// a class get the choice for its largest, as far as the rules agree. So a program whose size changes on every call
/// seldom waits for the selector, and yet no choice depends on which calls came before it.
class ChoiceCache {
 public:
  static constexpr std::size_t capacity = 4096;

  /// Both must outlive it.
  ChoiceCache(const Policy& policy, const Placement& placement) : policy_(policy), placement_(placement) {}

  /// The reference holds until the next call.
  const Choice& choice_for(const Call& call);
  std::size_t size() const { return choices_.size(); }

 private:
  struct Key {
    Call call;
    const Rule* rule;

    bool operator==(const Key&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const {
      const Call& call = key.call;
      return (call.bytes * 8191 + call.largest_block * 127 + call.root) * 31 + static_cast<int>(call.collective);
    }
  };

  const Policy& policy_;
  const Placement& placement_;
  std::unordered_map<Key, Choice, Hash> choices_;
};

}  // namespace topocoll
