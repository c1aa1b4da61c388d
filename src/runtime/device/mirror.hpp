#pragma once

#include <array>
#include <optional>

#include "runtime/calls/binding.hpp"
#include "runtime/device/footprint.hpp"
#include "transport/device/stock.hpp"

namespace topocoll {

/// A GPU's number, or nothing for the host.
using Residence = std::optional<int>;

Residence residence_of(const void* address);

/// Copies of those buffers of a call that are not where it is to run. They have the layout of the originals, so the
/// call keeps its datatypes, and no other rank can tell.
class Mirror {
 public:
  /// It keeps no reference to the binding.
  Mirror(const Arguments& arguments, const Binding& binding, Residence wanted);

  bool is_needed() const { return sides_[0].stock || sides_[1].stock; }
  /// The same call on the copies.
  const Arguments& arguments() const { return arguments_; }

  /// Both return once the data have moved, and wait for no stream of the program's.
  void load();
  void write_back();

 private:
  /// The memory behind one of the two buffer arguments.
  struct Side {
    std::vector<Band> read;
    std::vector<Band> written;
    gpu::Stock* stock = nullptr;  // null if it needs no copy
    gpu::Stock::Block block;
    Workspace pageable;
    std::ptrdiff_t shift = 0;
  };

  static void place(Side& side, BufferArgument& argument, Residence wanted);
  static void copy(const Side& side, bool to_copy);

  Arguments arguments_;
  std::array<Side, 2> sides_;  // of `send` and of `receive`
};

}  // namespace topocoll
