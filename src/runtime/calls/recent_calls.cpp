#include "runtime/calls/recent_calls.hpp"

namespace topocoll {

void RecentCalls::remember(const Arguments& arguments, const Binding& binding,
                           const std::shared_ptr<const Plan>& plan) {
  const Signature signature(arguments);
  if (!binding.is_predefined || binding.truncates || binding.input.is_staged() || binding.output.is_staged() ||
      has_varying_counts(arguments.collective) || (signature.in_place == 0 && binding.overlay()))
    return;
  const auto range_in = [](const void* address, const CallBuffer& buffer) {
    return Range{buffer.size() == 0 ? 0 : buffer.data() - static_cast<const std::byte*>(address), buffer.size()};
  };
  entries_[signature.hash()] =
      std::make_unique<Entry>(Entry{signature, range_in(signature.input_of(arguments), binding.input),
                                    range_in(signature.output_of(arguments), binding.output), binding.reducer.type(),
                                    binding.reducer.kernel(), plan});
}

}  // namespace topocoll
