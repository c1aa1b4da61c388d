#pragma once

#include <array>
#include <memory>
#include <vector>

#include "api/translation.hpp"
#include "runtime/calls/queued_call.hpp"

namespace topocoll::detail {

/// A solver makes the same short blocking calls on the same memory in every step. From its second time on, such a call
/// is kept like a persistent one.
class Repeats {
 public:
  struct Kept {
    Kept(const Description& call, const Core& core) : translation(call, core, true) { ours.is_lasting = true; }

    Translation translation;
    QueuedCall ours;
  };

  /// Null unless the call is a repeat. Throws like Translation.
  Kept* find(const Description& call, const Core& core);

 private:
  static constexpr int size_bits = 4;

  struct Entry {
    bool matches(const Description& call) const;
    void replace_by(const Description& call);

    Description latest{Kind::send};  // its pointers are only compared
    std::vector<std::int64_t> numbers;
    std::unique_ptr<Kept> kept;
  };

  std::array<Entry, 1 << size_bits> entries_;
};

}  // namespace topocoll::detail
