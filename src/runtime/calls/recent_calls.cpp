#include "runtime/calls/recent_calls.hpp"

namespace topocoll {

void RecentCalls::remember(const Arguments& arguments, const Binding& binding,
                           const std::shared_ptr<const Plan>& plan) {
  const Signature signature(arguments);
  if (!binding.is_predefined || binding.truncates || binding.input.is_staged() || binding.output.is_staged() ||
      arguments.collective == Collective::alltoallw || (signature.in_place == 0 && binding.overlay()))
    return;
  const auto range_in = [](const void* address, const CallBuffer& buffer) {
    return Range{buffer.size() == 0 ? 0 : buffer.data() - static_cast<const std::byte*>(address), buffer.size()};
  };
  const auto copy_arrays = [&](Arrays& kept, bool are_read, const BufferArgument& buffer) {
    kept.are_read = are_read;
    if (!are_read) return;
    kept.counts = buffer.varying->counts.bytes(ranks_);
    kept.displacements = buffer.varying->displacements.bytes(ranks_);
  };

  // Out of the table meanwhile, in case memory runs out.
  std::unique_ptr<Entry> entry = std::move(entries_[signature.hash()]);
  if (!entry) entry = std::make_unique<Entry>(Entry{signature});
  entry->signature = signature;
  entry->input = range_in(signature.input_of(arguments), binding.input);
  entry->output = range_in(signature.output_of(arguments), binding.output);
  entry->type = binding.reducer.type();
  entry->kernel = binding.reducer.kernel();
  entry->plan = plan;
  entry->has_arrays = binding.reads_send_arrays || binding.reads_receive_arrays;
  copy_arrays(entry->send_arrays, binding.reads_send_arrays, arguments.send);
  copy_arrays(entry->receive_arrays, binding.reads_receive_arrays, arguments.receive);
  entries_[signature.hash()] = std::move(entry);
}

bool RecentCalls::has_same_arrays(const Entry& entry, const Arguments& arguments) const {
  const auto match = [&](const Arrays& kept, const BufferArgument& buffer) {
    return !kept.are_read || (kept.counts == buffer.varying->counts.bytes(ranks_) &&
                              kept.displacements == buffer.varying->displacements.bytes(ranks_));
  };
  return match(entry.send_arrays, arguments.send) && match(entry.receive_arrays, arguments.receive);
}

}  // namespace topocoll
