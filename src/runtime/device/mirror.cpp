#include "runtime/device/mirror.hpp"

#include <algorithm>

namespace topocoll {
namespace {

/// Programs receive short strings into longer buffers, whose rest must stay as it is.
constexpr std::size_t longest_padded_broadcast = 1024;

void append(std::vector<Band>& bands, const Footprint& more) {
  bands.insert(bands.end(), more.bands.begin(), more.bands.end());
}

}  // namespace

Residence residence_of(const void* address) {
  gpu::Driver* const driver = gpu::driver_module().loaded;
  return driver && address ? driver->device_of(address) : std::nullopt;
}

Mirror::Mirror(const Arguments& arguments, const Binding& binding, Residence wanted) : arguments_(arguments) {
  const auto is_elsewhere = [&](const CallBuffer& buffer) {
    const std::byte* const first = first_byte_of(buffer);
    return first && residence_of(first) != wanted;
  };
  Side& input = sides_[arguments.send.address == MPI_IN_PLACE ? 1 : 0];
  Side& output = sides_[arguments.receive.address == MPI_IN_PLACE ? 0 : 1];
  if (is_elsewhere(binding.input)) append(input.read, Footprint(binding.input));
  if (is_elsewhere(binding.output)) {
    const Footprint results(binding.output);
    const bool may_stay_short =
        arguments.collective == Collective::bcast && binding.output.size() <= longest_padded_broadcast;
    if (binding.output_is_given || results.covers_gaps || may_stay_short) append(output.read, results);
    if (!binding.output_is_given) append(output.written, results);
  }
  place(sides_[0], arguments_.send, wanted);
  place(sides_[1], arguments_.receive, wanted);
}

void Mirror::place(Side& side, BufferArgument& argument, Residence wanted) {
  if (side.read.empty() && side.written.empty()) return;
  auto lowest = ~std::uintptr_t{0};
  std::uintptr_t highest = 0;
  for (const std::vector<Band>* bands : {&side.read, &side.written})
    for (const Band& band : *bands) {
      lowest = std::min(lowest, reinterpret_cast<std::uintptr_t>(band.start));
      highest = std::max(highest, reinterpret_cast<std::uintptr_t>(band.end()));
    }
  // An operator may assign whole structures, so their padding needs room at both ends.
  constexpr std::size_t margin = gpu::Stock::slack;
  lowest = lowest / margin * margin - margin;
  const std::size_t bytes = highest - lowest;

  const int device = wanted ? *wanted : *residence_of((side.read.empty() ? side.written : side.read).front().start);
  const gpu::OnDevice on_device(device);
  side.stock = &gpu::Stock::of(device);
  // A long span may be mostly gaps, which take no room until they are pinned.
  if (wanted || bytes <= gpu::Stock::largest_kept)
    side.block = side.stock->take(wanted ? gpu::Space::device : gpu::Space::pinned, bytes);
  std::byte* const room = side.block ? side.block.get() : side.pageable.room_for(bytes + margin);
  side.shift = static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(room) - lowest);
  argument.address = displaced(argument.address, side.shift);
}

void Mirror::copy(const Side& side, bool to_copy) {
  const std::vector<Band>& bands = to_copy ? side.read : side.written;
  if (bands.empty()) return;
  const gpu::OnDevice on_device(side.stock->device());
  for (const Band& band : bands) {
    std::byte* const twin = displaced(band.start, side.shift);
    gpu::driver().copy({to_copy ? twin : band.start, to_copy ? band.start : twin, band.bytes, band.count, band.pitch},
                       side.stock->copy_stream());
  }
  gpu::driver().finish(side.stock->copy_stream());
}

void Mirror::load() {
  for (const Side& side : sides_) copy(side, true);
}

void Mirror::write_back() {
  for (const Side& side : sides_) copy(side, false);
}

}  // namespace topocoll
