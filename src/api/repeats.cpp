#include "api/repeats.hpp"

#include "runtime/hashing.hpp"

namespace topocoll::detail {
namespace {

/// Beyond this there is little to gain, and working memory to hold.
constexpr std::size_t longest_repeat = std::size_t{16} << 10;

bool is_same_memory(const Side& one, const Side& other) {
  return one.data == other.data && one.count == other.count && one.element_bytes == other.element_bytes;
}

/// Passes all counts and displacements, each list after its length, until `visit` gives false.
bool all_numbers_of(const Description& call, auto visit) {
  for (const Partition* const blocks : {call.in.blocks, call.out.blocks}) {
    if (!blocks) continue;
    for (const Integers* const list : {&blocks->counts, &blocks->displacements}) {
      if (!visit(static_cast<std::int64_t>(list->size()))) return false;
      for (std::size_t index = 0; index < list->size(); ++index)
        if (!visit((*list)[index])) return false;
    }
  }
  return true;
}

}  // namespace

Repeats::Kept* Repeats::find(const Description& call, const Core& core) {
  const bool has_state = call.reduction.combiner && call.reduction.combiner->apply;
  if (has_state || std::max(call.in.count, call.out.count) * call.out.element_bytes > longest_repeat) return nullptr;
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(call.in.data) * 3 + reinterpret_cast<std::uintptr_t>(call.out.data);
  Entry& entry = entries_[top_bits(addresses + static_cast<std::uintptr_t>(call.kind), size_bits)];
  if (!entry.matches(call)) {
    entry.replace_by(call);
    return nullptr;
  }
  if (!entry.kept) entry.kept = std::make_unique<Kept>(call, core);
  return entry.kept.get();
}

bool Repeats::Entry::matches(const Description& call) const {
  if (call.kind != latest.kind || call.rank != latest.rank || call.reduction.combiner != latest.reduction.combiner ||
      !is_same_memory(call.in, latest.in) || !is_same_memory(call.out, latest.out))
    return false;
  // Equal lengths come first, so the numbers cannot run out.
  return numbers.empty() ||
         all_numbers_of(call, [next = numbers.begin()](std::int64_t number) mutable { return number == *next++; });
}

void Repeats::Entry::replace_by(const Description& call) {
  kept.reset();
  numbers.clear();
  latest.kind = Kind::send;  // no collective, should the list run out of memory
  all_numbers_of(call, [&](std::int64_t number) {
    numbers.push_back(number);
    return true;
  });
  latest = call;
}

}  // namespace topocoll::detail
